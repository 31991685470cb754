#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "headrace/flow/files.hpp"
#include "headrace/io/npy.hpp"

namespace headrace::flow {
namespace {

/// Memory is taken as the values arrive, unless the file is known to be large enough for them.
template <class T>
std::vector<T> read_values(io::ByteReader& bytes, const io::NpyHeader& header, std::int64_t count) {
  const int width = io::bytes_in(header.type);
  std::vector<T> values;
  values.reserve(std::min(count, bytes.input().size().value_or(0) / width));
  while (std::ssize(values) < count) {
    const std::size_t done = values.size();
    const std::size_t more = std::min<std::size_t>(count - done, io::ByteReader::longest_record / width);
    const char* const from = bytes.take(more * width, "its values");
    values.resize(done + more);
    if (io::is_real(header.type) && header.order == std::endian::native) {
      std::memcpy(&values[done], from, more * width);
      continue;
    }
    for (std::size_t place = 0; place < more; ++place) {
      values[done + place] = static_cast<T>(io::load(header.type, from + place * width, header.order));
    }
  }
  if (const std::uint64_t left = bytes.skip_rest(); left > 0) {
    bytes.fail(fmt::format("{} bytes follow the array", left));
  }
  return values;
}

template <class T>
std::vector<T> by_rows(const std::vector<T>& by_columns, const std::vector<std::int64_t>& shape) {
  std::vector<T> values(by_columns.size());
  for (std::int64_t place = 0; place < std::ssize(values); ++place) {
    std::int64_t source = 0;
    std::int64_t rest = place;
    for (auto size = shape.rbegin(); size != shape.rend(); rest /= *size++) {
      source = source * *size + rest % *size;
    }
    values[place] = by_columns[source];
  }
  return values;
}

}  // namespace

template <class T>
std::vector<T> Array::take() {
  if (auto* const same = std::get_if<std::vector<T>>(&values)) {
    return std::move(*same);
  }
  return std::visit([](const auto& other) { return std::vector<T>(other.begin(), other.end()); },
                    std::exchange(values, {}));
}

Array read_array(io::Input input) {
  if (input.peek(io::npy_signature.size()) != io::npy_signature) {
    throw InputError(input.name() + ": it is no .npy file, as numpy.save writes them");
  }
  io::ByteReader bytes(std::move(input));
  const io::NpyHeader header = io::read_npy_header(bytes);
  std::int64_t count = 1;
  for (const std::int64_t size : header.shape) {
    if (__builtin_mul_overflow(count, size, &count)) {
      bytes.fail(fmt::format("its shape, ({}), is too large", fmt::join(header.shape, ", ")));
    }
  }
  const auto read = [&]<class T>(T) {
    std::vector<T> values = read_values<T>(bytes, header, count);
    return Array{header.shape, header.by_columns ? by_rows(values, header.shape) : std::move(values)};
  };
  return header.type == io::NumberType::float32 ? read(float{}) : read(double{});
}

template <class T>
void write_array(io::Output& output, const std::vector<std::int64_t>& shape, View<const T> values) {
  output.write(
      io::format_npy_header({std::is_same_v<T, float> ? io::NumberType::float32 : io::NumberType::float64,
                             std::endian::native, false, shape}));
  output.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

template std::vector<float> Array::take();
template std::vector<double> Array::take();
template void write_array(io::Output&, const std::vector<std::int64_t>&, View<const float>);
template void write_array(io::Output&, const std::vector<std::int64_t>&, View<const double>);

}  // namespace headrace::flow
