// libtiff on bytes in memory, with its errors as exceptions.
#pragma once

#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/view.hpp"

namespace headrace::io {

/// Those of the GeoTIFF standard, and GDAL's two.
enum class GeoTag : std::uint16_t {
  pixel_scale = 33550,
  tie_points = 33922,
  transformation = 34264,
  keys = 34735,
  numbers = 34736,
  text = 34737,
  metadata = 42112,
  nodata = 42113,
};

/// With the value 2, coordinates are those of the centres of cells.
inline constexpr int raster_type_key = 1025;

class Tiff {
 public:
  /// For reading. The bytes must outlive it.
  Tiff(View<const char> bytes, std::string name);
  /// For writing a file without its strips, which go after `head_bytes()`.
  Tiff(bool big, std::string name);
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() = default;

  TIFF* handle() const { return handle_.get(); }

  /// Throws InputError, with libtiff's message, unless a call succeeded.
  void check(bool succeeded) const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// Empty if the tag is missing. For double, std::uint16_t and char.
  template <class T>
  std::vector<T> get(GeoTag tag) const;
  std::string get_text(GeoTag tag) const;
  /// Does nothing without values.
  template <class T>
  void set(GeoTag tag, const std::vector<T>& values);
  void set_text(GeoTag tag, const std::string& text);

  /// Leaves room for strips of these sizes, and returns all the other bytes of the file.
  std::string finish(const std::vector<std::int64_t>& strip_sizes);
  std::size_t head_bytes() const { return head_bytes_; }

 private:
  void open(const char* mode);
  tmsize_t read(void* to, tmsize_t size);
  tmsize_t write(const void* from, tmsize_t size);
  std::uint64_t size() const;

  std::string name_;
  View<const char> bytes_;
  std::uint64_t position_ = 0;
  std::string first_error_;
  std::string first_loss_;  ///< A warning that a tag could not be read.

  std::string written_;
  std::size_t head_bytes_ = 0;
  std::uint64_t strip_bytes_ = 0;
  bool within_strips_ = false;

  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

}  // namespace headrace::io
