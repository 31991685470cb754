#include "particles/formats/netcdf.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::particles::netcdf {
namespace {

enum Tag : std::uint8_t { dimension_tag = 10, variable_tag, attribute_tag };

/// 0 for a type that there is not.
std::uint64_t size_of(std::uint64_t type) {
  constexpr std::array<std::uint64_t, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
  return type < sizes.size() ? sizes[type] : 0;
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

void append_count(std::string& bytes, std::uint64_t count) {
  append(bytes, narrow<std::uint32_t>(count, "a size in a NetCDF file"));
}

void append_padded(std::string& bytes, std::string_view text) {
  bytes.append(text).append(round_up(text.size(), 4U) - text.size(), '\0');
}

void append_name(std::string& bytes, std::string_view text) {
  append_count(bytes, text.size());
  append_padded(bytes, text);
}

void append_attributes(std::string& bytes,
                       const std::vector<std::pair<std::string, std::string>>& attributes) {
  append_count(bytes, attributes.empty() ? 0 : attribute_tag);
  append_count(bytes, attributes.size());
  for (const auto& [name, text] : attributes) {
    append_name(bytes, name);
    append_count(bytes, static_cast<std::uint64_t>(Type::text));
    append_name(bytes, text);
  }
}

}  // namespace

void append(std::string& bytes, std::uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    bytes.push_back(static_cast<char>(value >> shift));
  }
}

void append(std::string& bytes, float value) {
  append(bytes, std::bit_cast<std::uint32_t>(value));
}

void append(std::string& bytes, double value) {
  append(bytes, static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value) >> 32));
  append(bytes, static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value)));
}

std::string header(const std::vector<std::pair<std::string, std::uint32_t>>& dimensions,
                   const std::vector<std::pair<std::string, std::string>>& attributes,
                   const std::vector<Variable>& variables) {
  std::string bytes;
  // The first time through finds where the values begin.
  for (int turn = 0; turn < 2; ++turn) {
    std::uint64_t begin = bytes.size();
    bytes = std::string(signature) + '\2';
    append_count(bytes, 0);
    append_count(bytes, dimension_tag);
    append_count(bytes, dimensions.size());
    for (const auto& [name, size] : dimensions) {
      append_name(bytes, name);
      append_count(bytes, size);
    }
    append_attributes(bytes, attributes);
    append_count(bytes, variable_tag);
    append_count(bytes, variables.size());
    for (const Variable& variable : variables) {
      append_name(bytes, variable.name);
      append_count(bytes, variable.dimensions.size());
      std::uint64_t size = size_of(static_cast<std::uint64_t>(variable.type));
      for (const int dimension : variable.dimensions) {
        append_count(bytes, dimension);
        size *= std::max(dimensions[dimension].second, 1U);
      }
      append_attributes(bytes, {variable.units.empty() ? 0U : 1U, {"units", variable.units}});
      append_count(bytes, static_cast<std::uint64_t>(variable.type));
      append_count(bytes, round_up(size, 4U));
      append(bytes, std::bit_cast<double>(std::exchange(begin, begin + round_up(size, 4U))));
    }
  }
  for (const Variable& variable : variables) {
    append_padded(bytes, variable.text);
  }
  return bytes;
}

File::File(std::string name, std::string bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {
  const int version = bytes_.size() > 3 ? bytes_[3] : 0;
  if (version != 1 && version != 2 && version != 5) {
    fail("its version is unknown");
  }
  count_size_ = version == 5 ? 8 : 4;
  records_ = take_count();
  std::vector<std::uint64_t> dimensions;
  take(4);
  for (std::uint64_t left = take_count(); left > 0; --left) {
    take_name();
    dimensions.push_back(take_count());
  }
  take_attributes();
  take(4);
  for (std::uint64_t left = take_count(); left > 0; --left) {
    Entry& entry = entries_[take_name()] = {};
    for (std::uint64_t rank = take_count(); rank > 0; --rank) {
      const std::uint64_t dimension = take_count();
      if (dimension >= dimensions.size() || dimensions[dimension] > bytes_.size() / entry.count) {
        fail("it is cut off, or a variable's shape is wrong");
      }
      entry.is_in_records = entry.is_in_records || dimensions[dimension] == 0;
      entry.count *= std::max<std::uint64_t>(dimensions[dimension], 1);
    }
    entry.scale = take_attributes();
    entry.type = take(4);
    take_count();
    entry.begin = take(version == 1 ? 4 : 8);
    record_size_ += entry.is_in_records ? round_up(entry.count * size_of(entry.type), 4U) : 0;
  }
}

void File::fail(std::string_view cause) const {
  throw InputError(name_ + " is not a sound NetCDF file: " + std::string(cause));
}

void File::skip(std::uint64_t count, std::uint64_t each) {
  if (each == 0 || count > (bytes_.size() - place_) / each ||
      round_up(count * each, 4U) > bytes_.size() - place_) {
    fail("its header is cut off or damaged");
  }
  place_ += round_up(count * each, 4U);
}

std::uint64_t File::take(int size) {
  skip(size, 1);
  return big_endian(std::string_view(bytes_).substr(place_ - size, size));
}

std::string File::take_name() {
  const std::uint64_t size = take_count();
  const std::uint64_t first = place_;
  skip(size, 1);
  return bytes_.substr(first, size);
}

double File::real_at(std::uint64_t place, std::uint64_t type) const {
  const std::uint64_t bits = big_endian(std::string_view(bytes_).substr(place, size_of(type)));
  if (type != static_cast<std::uint64_t>(Type::single) && type != static_cast<std::uint64_t>(Type::full)) {
    fail("a variable or its scale is not of real numbers");
  }
  return size_of(type) == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                            : std::bit_cast<double>(bits);
}

double File::take_attributes() {
  double scale = 1;
  take(4);
  for (std::uint64_t left = take_count(); left > 0; --left) {
    const std::string name = take_name();
    const std::uint64_t type = take(4);
    const std::uint64_t count = take_count();
    const std::uint64_t first = place_;
    skip(count, size_of(type));
    scale = name == "scale_factor" && count == 1 ? real_at(first, type) : scale;
  }
  return scale;
}

std::optional<std::vector<double>> File::values(const std::string& variable) const {
  const auto found = entries_.find(variable);
  if (found == entries_.end()) {
    return std::nullopt;
  }
  const Entry& entry = found->second;
  const std::uint64_t size = bytes_.size();
  const std::uint64_t earlier = entry.is_in_records ? records_ - 1 : 0;
  if (entry.begin > size || earlier > size / std::max<std::uint64_t>(record_size_, 1) ||
      entry.begin + earlier * record_size_ + entry.count * size_of(entry.type) > size) {
    fail("it is cut off in " + variable);
  }
  std::vector<double> all(entry.count);
  for (std::uint64_t place = 0; place < entry.count; ++place) {
    all[place] =
        entry.scale * real_at(entry.begin + earlier * record_size_ + place * size_of(entry.type), entry.type);
  }
  return all;
}

}  // namespace headrace::particles::netcdf
