// NetCDF's classic format, which AMBER's conventions prescribe. The library for it would bring HDF5, curl and
// an XML parser into every start of the program, and cannot take a compressed file or cut one back to a
// checkpoint.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::particles::netcdf {

inline constexpr std::string_view signature = "CDF";
inline constexpr std::int64_t record_count_offset = 4;

enum class Type : std::uint8_t { text = 2, single = 5, full = 6 };

/// Big-endian.
void append(std::string& bytes, std::uint32_t value);
void append(std::string& bytes, float value);
void append(std::string& bytes, double value);

struct Variable {
  std::string name;
  Type type;
  std::vector<int> dimensions;  ///< The first of the file's is that of the records.
  std::string units{};
  std::string text{};  ///< Those that are not in the records must come first, and be text.
};

/// With 64-bit offsets, and the variables that are not in the records.
std::string header(const std::vector<std::pair<std::string, std::uint32_t>>& dimensions,
                   const std::vector<std::pair<std::string, std::string>>& attributes,
                   const std::vector<Variable>& variables);

class File {
 public:
  /// Throws InputError if it is damaged.
  File(std::string name, std::string bytes);

  /// Times its `scale_factor`, and from the last record if it is in those. Nothing if there is no such
  /// variable.
  std::optional<std::vector<double>> values(const std::string& variable) const;

 private:
  struct Entry {
    std::uint64_t type = 0;
    std::uint64_t count = 1;
    std::uint64_t begin = 0;
    bool is_in_records = false;
    double scale = 1;
  };

  std::uint64_t take(int size);
  std::uint64_t take_count() { return take(count_size_); }
  std::string take_name();
  void skip(std::uint64_t count, std::uint64_t each);
  /// Returns the `scale_factor`.
  double take_attributes();
  double real_at(std::uint64_t place, std::uint64_t type) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string name_;
  std::string bytes_;
  std::uint64_t place_ = 4;
  int count_size_ = 4;
  std::uint64_t records_ = 0;
  std::uint64_t record_size_ = 0;
  std::map<std::string, Entry> entries_;
};

}  // namespace headrace::particles::netcdf
