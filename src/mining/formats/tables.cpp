#include <fmt/core.h>

#include <algorithm>

#include "headrace/io/byte_reader.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/npy.hpp"
#include "mining/formats/readers.hpp"
#include "mining/formats/table_builder.hpp"

namespace headrace::mining {
namespace {

/// They grow as they are read, so a false size in a header costs nothing.
void take_numbers(io::ByteReader& bytes, io::NumberType type, std::endian order, std::int64_t count,
                  std::vector<double>& values) {
  values.clear();
  io::with_type(type, [&]<class T>(T /*zero*/) {
    while (std::ssize(values) < count) {
      const std::size_t first = values.size();
      values.resize(std::min<std::int64_t>(count, first + 8192));
      const char* const start = bytes.take((values.size() - first) * sizeof(T), "the rows");
      for (std::size_t place = first; place < values.size(); ++place) {
        values[place] = static_cast<double>(io::load<T>(start + (place - first) * sizeof(T), order));
      }
    }
  });
}

/// `next` fills a row, or returns false.
Table read_rows(io::ByteReader& bytes, const TableOptions& options,
                const std::function<bool(std::vector<double>&)>& next) {
  std::vector<double> row;
  if (!next(row)) {
    bytes.fail("it has no rows");
  }
  TableBuilder builder(options, bytes.input().name(), {}, row.size(), false);
  std::vector<double> values(builder.chosen().size());
  std::int64_t number = 0;
  do {
    std::ranges::transform(builder.chosen(), values.begin(), [&](std::size_t column) { return row[column]; });
    if (const std::string fault = builder.fault_in(values); !fault.empty()) {
      bytes.fail(fmt::format("in row {}, {}", number, fault));
    }
    if (builder.add(values) && builder.label_column()) {
      builder.table().labels.push_back(fmt::format("{}", row[*builder.label_column()]));
    }
    ++number;
  } while (next(row));
  return builder.finish();
}

Table read_npy(io::Input input, const TableOptions& options) {
  io::ByteReader bytes(std::move(input));
  const io::NpyHeader header = io::read_npy_header(bytes);
  if (header.shape.empty() || header.shape.size() > 2 || std::ranges::min(header.shape) < 1 ||
      std::ranges::max(header.shape) > INT32_MAX) {
    bytes.fail("the array must have one axis or two, each of 1 to 2^31 - 1");
  }
  const std::int64_t rows = header.shape[0];
  const std::int64_t columns = header.shape.size() == 2 ? header.shape[1] : 1;
  std::vector<double> by_columns;
  take_numbers(bytes, header.type, header.order, header.by_columns ? rows * columns : 0, by_columns);
  std::int64_t done = 0;
  return read_rows(bytes, options, [&](std::vector<double>& row) {
    if (done == rows) {
      return bytes.at_end() ? false : (bytes.fail("there is more after the array"), true);
    }
    take_numbers(bytes, header.type, header.order, header.by_columns ? 0 : columns, row);
    for (std::int64_t column = 0; header.by_columns && column < columns; ++column) {
      row.push_back(by_columns[column * rows + done]);
    }
    return ++done > 0;
  });
}

Table read_vecs(io::Input input, io::NumberType type, const TableOptions& options) {
  io::ByteReader bytes(std::move(input));
  return read_rows(bytes, options, [&](std::vector<double>& row) {
    if (bytes.at_end()) {
      return false;
    }
    const auto count = io::load<std::int32_t>(bytes.take(4, "the rows"));
    if (count < 1 || (!row.empty() && count != std::ssize(row))) {
      bytes.fail(fmt::format("the vector at byte {} has the length {}", bytes.position() - 4, count));
    }
    take_numbers(bytes, type, std::endian::little, count, row);
    return true;
  });
}

}  // namespace

Table read_table(io::Input input, std::string_view extension, const TableOptions& options) {
  if (input.peek(io::npy_signature.size()) == io::npy_signature) {
    return read_npy(std::move(input), options);
  }
  if (extension == ".fvecs" || extension == ".bvecs" || extension == ".ivecs") {
    return read_vecs(std::move(input),
                     extension[1] == 'f'   ? io::NumberType::float32
                     : extension[1] == 'b' ? io::NumberType::uint8
                                           : io::NumberType::int32,
                     options);
  }
  return read_text_table(std::move(input), options);
}

Table read_table(const std::filesystem::path& path, const TableOptions& options,
                 const Cancellation& cancellation) {
  return read_table(io::Input(path, cancellation), io::extension_of(path), options);
}

}  // namespace headrace::mining
