// Values as bytes, for another rank that runs the same program. Like all of headrace/kernel, this is not a
// stable interface.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>

#include "headrace/core/communicator.hpp"
#include "headrace/core/error.hpp"

namespace headrace::kernel {

/// A number, or a struct or a std::array of them.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                (!std::ranges::range<T> || requires { std::tuple_size<T>::value; });

/// Such as a string, a vector or a span.
template <class T>
concept PlainArray = !Plain<T> && std::ranges::contiguous_range<T> && Plain<std::ranges::range_value_t<T>>;

template <Plain T>
void append(Message& message, const T& value) {
  message.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <PlainArray T>
void append(Message& message, const T& values) {
  append(message, std::uint64_t{std::size(values)});
  message.append(reinterpret_cast<const char*>(std::data(values)),
                 std::size(values) * sizeof(*values.data()));
}

template <class... Values>
Message pack(const Values&... values) {
  Message message;
  (append(message, values), ...);
  return message;
}

/// Takes values from the front of a message, which must outlive it.
class MessageReader {
 public:
  explicit MessageReader(std::string_view message) : rest_(message) {}

  template <class... Values>
  void read(Values&... values) {
    (read_one(values), ...);
  }

  template <class T>
  T take() {
    T value{};
    read_one(value);
    return value;
  }

  /// A string, where it lies in the message.
  std::string_view take_text() {
    const auto length = take<std::uint64_t>();
    require(length, 1);
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

 private:
  template <Plain T>
  void read_one(T& value) {
    require(1, sizeof(T));
    copy_to(&value, sizeof(T));
  }

  template <PlainArray T>
  void read_one(T& values) {
    const auto count = take<std::uint64_t>();
    require(count, sizeof(*values.data()));
    values.resize(count);
    copy_to(values.data(), count * sizeof(*values.data()));
  }

  void require(std::uint64_t count, std::size_t each) const {
    if (count > rest_.size() / each) {
      throw ResourceError("a message from another rank is cut short: do all run the same headrace?");
    }
  }

  void copy_to(void* to, std::size_t bytes) {
    if (bytes > 0) {
      std::memcpy(to, rest_.data(), bytes);
      rest_.remove_prefix(bytes);
    }
  }

  std::string_view rest_;
};

template <class... Values>
void unpack(std::string_view message, Values&... values) {
  MessageReader(message).read(values...);
}

/// Takes off a value that was appended last, which moves nothing.
template <Plain T>
T take_last(Message& message) {
  const std::size_t length = message.size() - std::min(message.size(), sizeof(T));
  const T value = MessageReader(std::string_view(message).substr(length)).take<T>();
  message.resize(length);
  return value;
}

}  // namespace headrace::kernel
