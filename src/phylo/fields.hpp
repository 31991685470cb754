// Structures as bytes, for checkpoints and for other ranks.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "headrace/kernel/hash.hpp"
#include "headrace/kernel/message.hpp"

/// Lists the members of a structure that `put` and `get` carry.
#define HEADRACE_FIELDS(...)      \
  auto fields() {                 \
    return std::tie(__VA_ARGS__); \
  }                               \
  auto fields() const {           \
    return std::tie(__VA_ARGS__); \
  }

namespace headrace::phylo {

template <class T>
concept HasFields = requires(T value) { value.fields(); };

template <class T>
concept ListOfParts = std::ranges::range<T> && !std::is_arithmetic_v<std::ranges::range_value_t<T>>;

template <class T>
void put(Message& bytes, const T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](const auto&... fields) { (put(bytes, fields), ...); }, value.fields());
  } else if constexpr (ListOfParts<T>) {
    kernel::append(bytes, std::uint64_t{value.size()});
    for (const auto& part : value) {
      put(bytes, part);
    }
  } else {
    static_assert(std::is_scalar_v<T> || kernel::PlainArray<T>, "a structure's padding has no fixed bytes");
    kernel::append(bytes, value);
  }
}

/// Throws ResourceError if the bytes end too soon.
template <class T>
void get(kernel::MessageReader& reader, T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](auto&... fields) { (get(reader, fields), ...); }, value.fields());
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
  kernel::MessageReader reader(bytes);
  (get(reader, values), ...);
}

/// It tells of accidents, and does not withstand an adversary. Checkpoints hold it, so it must never change.
inline std::uint64_t digest_of(std::string_view bytes) {
  std::uint64_t digest = bytes.size();
  for (std::size_t first = 0; first < bytes.size(); first += sizeof digest) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, first);
    digest = kernel::mix_bits(digest ^ word) + 1;
  }
  return digest;
}

}  // namespace headrace::phylo
