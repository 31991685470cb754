// Numbers as binary files hold them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace headrace::io {

enum class NumberType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// Calls `step` with a zero of the type.
template <class Step>
decltype(auto) with_type(NumberType type, const Step& step) {
  switch (type) {
    case NumberType::int8:
      return step(std::int8_t{});
    case NumberType::uint8:
      return step(std::uint8_t{});
    case NumberType::int16:
      return step(std::int16_t{});
    case NumberType::uint16:
      return step(std::uint16_t{});
    case NumberType::int32:
      return step(std::int32_t{});
    case NumberType::uint32:
      return step(std::uint32_t{});
    case NumberType::int64:
      return step(std::int64_t{});
    case NumberType::uint64:
      return step(std::uint64_t{});
    case NumberType::float32:
      return step(float{});
    case NumberType::float64:
      break;
  }
  return step(double{});
}

inline int bytes_in(NumberType type) {
  return with_type(type, [](auto zero) { return static_cast<int>(sizeof(zero)); });
}

inline bool is_real(NumberType type) {
  return type == NumberType::float32 || type == NumberType::float64;
}

/// From bytes at any address.
template <class T>
T load(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) {
    std::ranges::reverse(copy);
  }
  return std::bit_cast<T>(copy);
}

inline double load(NumberType type, const char* bytes, std::endian order) {
  return with_type(type, [&](auto zero) { return static_cast<double>(load<decltype(zero)>(bytes, order)); });
}

}  // namespace headrace::io
