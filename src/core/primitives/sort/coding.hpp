// Keys as unsigned words. Their type and order are run-time values, so a kernel is compiled once a width.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/primitives/ordered.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::sorting {

template <class Word>
inline constexpr int word_bits = 8 * sizeof(Word);

/// Takes a key's bits to a word that is lower for an earlier key. By default the key is its own word.
template <class Word>
class Coding {
 public:
  static constexpr Word sign = primitives::sign_bit<Word>;
  static constexpr Word infinity = primitives::infinity_bits<Word>;

  template <Number Key>
  static Coding of(Order order) {
    Coding coding;
    coding.sign_flip_ = std::is_signed_v<Key> ? sign : 0;
    coding.reversal_ = order == Order::descending ? ~Word{0} : 0;
    if (std::is_floating_point_v<Key>) {
      coding.magnitude_flip_ = ~sign;
      coding.negative_nans_ = ~sign - infinity;
    }
    return coding;
  }

  HEADRACE_HOST_DEVICE bool is_signed() const { return sign_flip_ != 0; }
  HEADRACE_HOST_DEVICE bool floating() const { return magnitude_flip_ != 0; }
  HEADRACE_HOST_DEVICE bool descending() const { return reversal_ != 0; }
  HEADRACE_HOST_DEVICE bool changes_nothing() const { return !is_signed() && !descending(); }

  /// One to one, so -0 is below +0 and NaNs differ. The subtraction wraps the negative NaNs, which would be
  /// lowest, round to the top.
  HEADRACE_HOST_DEVICE Word encode(Word key) const {
    return ((flip_if_negative(key) ^ sign_flip_) - negative_nans_) ^ reversal_;
  }

  HEADRACE_HOST_DEVICE Word decode(Word word) const {
    return flip_if_negative(((word ^ reversal_) + negative_nans_) ^ sign_flip_);
  }

  /// The same for keys that count as equal, as a stable sort needs. But for -0 and NaN it is `encode`.
  HEADRACE_HOST_DEVICE Word rank(Word key) const {
    const Word canonical = is_nan(key) ? ~sign : (key == sign ? 0 : key);
    return encode(floating() ? canonical : key);
  }

  /// A word of ascending order as CUB would make it, with the negative NaNs lowest.
  Word without_wrapping(Word word) const { return word + negative_nans_; }

  static HEADRACE_HOST_DEVICE bool is_nan(Word key) { return (key & ~sign) > infinity; }

 private:
  HEADRACE_HOST_DEVICE Word flip_if_negative(Word key) const {
    const Word negative = Word{0} - (key >> (word_bits<Word> - 1));
    return key ^ (negative & magnitude_flip_);
  }

  Word sign_flip_ = 0;
  Word magnitude_flip_ = 0;
  Word negative_nans_ = 0;  ///< How many there are.
  Word reversal_ = 0;
};

}  // namespace headrace::sorting
