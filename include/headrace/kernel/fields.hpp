// Structures as bytes, for checkpoints and for other ranks. Like all of headrace/kernel, this is not a
// stable interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "headrace/core/fields.hpp"
#include "headrace/kernel/hash.hpp"
#include "headrace/kernel/message.hpp"

namespace headrace::kernel {

template <class T>
concept HasFields = requires(T value) { value.fields(); };

template <class T>
concept ListOfParts = std::ranges::range<T> && !std::is_arithmetic_v<std::ranges::range_value_t<T>>;

template <class T>
concept FixedList = std::ranges::range<T> && requires { std::tuple_size<T>::value; };

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class T>
void put(Message& bytes, const T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](const auto&... fields) { (put(bytes, fields), ...); }, value.fields());
  } else if constexpr (Optional<T>) {
    append(bytes, value.has_value());
    if (value) {
      put(bytes, *value);
    }
  } else if constexpr (FixedList<T>) {
    for (const auto& part : value) {
      put(bytes, part);
    }
  } else if constexpr (ListOfParts<T>) {
    append(bytes, std::uint64_t{value.size()});
    for (const auto& part : value) {
      put(bytes, part);
    }
  } else {
    static_assert(std::is_scalar_v<T> || PlainArray<T>, "a structure's padding has no fixed bytes");
    append(bytes, value);
  }
}

/// Throws ResourceError if the bytes end too soon.
template <class T>
void get(MessageReader& reader, T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](auto&... fields) { (get(reader, fields), ...); }, value.fields());
  } else if constexpr (Optional<T>) {
    value.reset();
    if (reader.take<std::uint8_t>() != 0) {
      get(reader, value.emplace());
    }
  } else if constexpr (FixedList<T>) {
    for (auto& part : value) {
      get(reader, part);
    }
  } else if constexpr (ListOfParts<T>) {
    value.clear();
    for (auto left = reader.take<std::uint64_t>(); left > 0; --left) {
      get(reader, value.emplace_back());
    }
  } else {
    reader.read(value);
  }
}

template <class... Values>
Message to_bytes(const Values&... values) {
  Message bytes;
  (put(bytes, values), ...);
  return bytes;
}

template <class... Values>
void from_bytes(std::string_view bytes, Values&... values) {
  MessageReader reader(bytes);
  (get(reader, values), ...);
}

/// It tells of accidents, and does not withstand an adversary. Checkpoints hold it, so it must never change.
inline std::uint64_t digest_of(std::string_view bytes) {
  std::uint64_t digest = bytes.size();
  for (std::size_t first = 0; first < bytes.size(); first += sizeof digest) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, first);
    digest = mix_bits(digest ^ word) + 1;
  }
  return digest;
}

}  // namespace headrace::kernel
