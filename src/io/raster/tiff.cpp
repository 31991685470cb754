#include "io/raster/tiff.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::io {
namespace {

template <class T>
constexpr TIFFDataType tiff_type =
    std::is_same_v<T, double> ? TIFF_DOUBLE : (std::is_same_v<T, char> ? TIFF_ASCII : TIFF_SHORT);

std::string message_of(const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

int keep_error(TIFF* /*tiff*/, void* first, const char* /*module*/, const char* format, va_list arguments) {
  if (std::string& text = *static_cast<std::string*>(first); text.empty()) {
    text = message_of(format, arguments);
  }
  return 1;
}

/// libtiff only warns of a tag that lies beyond the end of the file.
int keep_loss(TIFF* tiff, void* first, const char* module, const char* format, va_list arguments) {
  return std::string_view(format).starts_with("IO error") ? keep_error(tiff, first, module, format, arguments)
                                                          : 1;
}

Tiff& owner(thandle_t tiff) {
  return *static_cast<Tiff*>(tiff);
}

}  // namespace

Tiff::Tiff(View<const char> bytes, std::string name) : name_(std::move(name)), bytes_(bytes) {
  open("r");
  if (!first_loss_.empty()) {
    fail("the TIFF is cut off or damaged: " + first_loss_);
  }
}

Tiff::Tiff(bool big, std::string name) : name_(std::move(name)), head_bytes_(big ? 16 : 8) {
  open(big ? "w8" : "w");
}

void Tiff::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &first_error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_loss, &first_loss_);
  if (!bytes_.empty()) {
    // So that a count in a damaged header cannot ask for all memory.
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 16 * bytes_.size() + (std::int64_t{256} << 20));
  }
  const auto seek = [](thandle_t tiff, toff_t offset, int from) -> toff_t {
    Tiff& file = owner(tiff);
    return file.position_ =
               offset + (from == SEEK_CUR ? file.position_ : (from == SEEK_END ? file.size() : 0));
  };
  const auto map = [](thandle_t tiff, void** start, toff_t* length) {
    *start = const_cast<char*>(owner(tiff).bytes_.data());
    *length = owner(tiff).bytes_.size();
    return *length > 0 ? 1 : 0;
  };
  handle_.reset(TIFFClientOpenExt(
      "TIFF", mode, this,
      [](thandle_t tiff, void* to, tmsize_t count) { return owner(tiff).read(to, count); },
      [](thandle_t tiff, void* from, tmsize_t count) { return owner(tiff).write(from, count); }, seek,
      [](thandle_t) { return 0; }, [](thandle_t tiff) -> toff_t { return owner(tiff).size(); }, map,
      [](thandle_t, void*, toff_t) {}, options.get()));
  check(handle_ != nullptr);
  first_error_.clear();
}

std::uint64_t Tiff::size() const {
  return bytes_.size() + written_.size() + strip_bytes_;
}

tmsize_t Tiff::read(void* to, tmsize_t size) {
  if (std::cmp_greater_equal(position_, bytes_.size())) {
    return 0;
  }
  const std::size_t count = std::min<std::uint64_t>(size, bytes_.size() - position_);
  std::memcpy(to, bytes_.data() + std::exchange(position_, position_ + count), count);
  return static_cast<tmsize_t>(count);
}

tmsize_t Tiff::write(const void* from, tmsize_t size) {
  if (within_strips_) {
    strip_bytes_ += size;
  } else {
    const std::size_t place = position_ < head_bytes_ ? position_ : position_ - strip_bytes_;
    written_.resize(std::max<std::size_t>(written_.size(), place + size));
    std::memcpy(written_.data() + place, from, size);
  }
  position_ += size;
  return size;
}

void Tiff::check(bool succeeded) const {
  if (!succeeded) {
    fail("the TIFF is cut off, damaged or of a kind that libtiff lacks" +
         (first_error_.empty() ? "" : ": " + first_error_));
  }
}

void Tiff::fail(std::string_view cause) const {
  throw InputError(name_ + ": " + std::string(cause));
}

// How a tag is passed depends on whether libtiff, or another of its users in this process, has declared it.
template <class T>
std::vector<T> Tiff::get(GeoTag tag) const {
  const auto number = static_cast<std::uint32_t>(tag);
  const TIFFField* const field = TIFFFindField(handle(), number, tiff_type<T>);
  const T* values = nullptr;
  std::uint32_t count = 0;
  std::uint16_t short_count = 0;
  if (field == nullptr) {
    return {};
  }
  if (TIFFFieldPassCount(field) == 0) {
    if constexpr (std::is_same_v<T, char>) {
      count = TIFFGetField(handle(), number, &values) != 0 ? std::strlen(values) : 0;
    }
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(handle(), number, &count, &values);
  } else {
    TIFFGetField(handle(), number, &short_count, &values);
  }
  return values == nullptr ? std::vector<T>() : std::vector<T>(values, values + count + short_count);
}

std::string Tiff::get_text(GeoTag tag) const {
  const std::vector<char> text = get<char>(tag);
  return {text.begin(), std::ranges::find(text, '\0')};
}

template <class T>
void Tiff::set(GeoTag tag, const std::vector<T>& values) {
  if (values.empty()) {
    return;
  }
  const auto number = static_cast<std::uint32_t>(tag);
  const TIFFFieldInfo declared{
      number, TIFF_VARIABLE2, TIFF_VARIABLE2, tiff_type<T>, FIELD_CUSTOM, 1, 1, const_cast<char*>("GeoTIFF")};
  if (TIFFFindField(handle(), number, TIFF_ANY) == nullptr) {
    check(TIFFMergeFieldInfo(handle(), &declared, 1) == 0);
  }
  check((TIFFFieldPassCount(TIFFFindField(handle(), number, TIFF_ANY)) != 0
             ? TIFFSetField(handle(), number, static_cast<std::uint32_t>(values.size()), values.data())
             : TIFFSetField(handle(), number, values.data())) != 0);
}

void Tiff::set_text(GeoTag tag, const std::string& text) {
  if (!text.empty()) {
    set(tag, std::vector<char>(text.c_str(), text.c_str() + text.size() + 1));
  }
}

std::string Tiff::finish(const std::vector<std::int64_t>& strip_sizes) {
  Cells<char> unread(*std::ranges::max_element(strip_sizes));
  within_strips_ = true;
  for (std::uint32_t strip = 0; strip < strip_sizes.size(); ++strip) {
    check(TIFFWriteRawStrip(handle(), strip, unread.view().data(), strip_sizes[strip]) == strip_sizes[strip]);
  }
  within_strips_ = false;
  check(TIFFWriteDirectory(handle()) != 0);
  return written_;
}

template std::vector<double> Tiff::get(GeoTag) const;
template std::vector<std::uint16_t> Tiff::get(GeoTag) const;
template void Tiff::set(GeoTag, const std::vector<double>&);
template void Tiff::set(GeoTag, const std::vector<std::uint16_t>&);

}  // namespace headrace::io
