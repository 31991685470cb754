// Inputs and checks that the tests of reduce, scan, compact and top_k share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::test {

template <class T>
constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <class T>
constexpr T infinity = std::numeric_limits<T>::infinity();

/// Calls `body(T{})` for every Number.
template <class Body>
void for_each_number(const Body& body) {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_CALL(T) \
  {                      \
    SCOPED_TRACE(#T);    \
    body(T{});           \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  HEADRACE_FOR_EACH_NUMBER(HEADRACE_CALL)
#undef HEADRACE_CALL
}

/// Integers over their whole range, or finite numbers of so many sizes that every order of adding shows.
template <Number T>
std::vector<T> random_numbers(std::int64_t size, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> numbers(size);
  for (T& number : numbers) {
    const auto bits = static_cast<std::int64_t>(random());
    if constexpr (std::is_floating_point_v<T>) {
      number = static_cast<T>(static_cast<double>(bits >> (bits & 31)) * 0x1p-50);
    } else {
      number = static_cast<T>(bits);
    }
  }
  return numbers;
}

/// A copy in the executor's memory, which starts `offset` elements past an aligned address and ends with its
/// allocation.
template <class T>
class Placed {
 public:
  Placed(Executor& executor, const std::vector<T>& values, int offset = 0) : offset_(offset) {
    std::vector<T> padded(offset);
    padded.insert(padded.end(), values.begin(), values.end());
    buffer_ = Buffer<T>(executor, view_of(padded));
  }

  View<T> view() { return buffer_.view().subview(offset_, buffer_.size() - offset_); }

  std::vector<T> download() const {
    const std::vector<T> padded = buffer_.download();
    return {padded.begin() + offset_, padded.end()};
  }

 private:
  int offset_;
  Buffer<T> buffer_;
};

template <class T>
testing::AssertionResult same_bytes(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  const auto* actual_bytes = reinterpret_cast<const std::byte*>(actual.data());
  const auto* expected_bytes = reinterpret_cast<const std::byte*>(expected.data());
  const std::size_t bytes = actual.size() * sizeof(T);
  if (bytes == 0 || std::memcmp(actual_bytes, expected_bytes, bytes) == 0) {
    return testing::AssertionSuccess();
  }
  const auto index =
      (std::mismatch(actual_bytes, actual_bytes + bytes, expected_bytes).first - actual_bytes) / sizeof(T);
  return testing::AssertionFailure() << "element " << index << " of " << actual.size() << " is "
                                     << +actual[index] << ", not " << +expected[index];
}

/// The message of the InputError that a call throws.
inline std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

/// One step of a serial reduction.
template <Number T>
T combine(Operation operation, T first, T second) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(first) || std::isnan(second)) {
      return not_a_number<T>;
    }
    if (operation == Operation::sum) {
      return std::isnan(first + second) ? not_a_number<T> : first + second;
    }
    if (first == second) {
      return std::signbit(first) == (operation == Operation::min) ? first : second;
    }
  } else if (operation == Operation::sum) {
    return static_cast<T>(static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(second));
  }
  return (first < second) == (operation == Operation::min) ? first : second;
}

/// Adds neighbours in pairs, then those pairs, and so on, as if -0 filled the terms up to `count`.
inline double add_in_pairs(std::vector<double> terms, std::size_t count) {
  terms.resize(count, -0.0);
  for (std::size_t distance = 1; distance < count; distance *= 2) {
    for (std::size_t index = 0; index < count; index += 2 * distance) {
      terms[index] += terms[index + distance];
    }
  }
  return terms[0];
}

}  // namespace headrace::test
