// The arithmetic of reduce and scan, on both devices.
//
// An operation works on states: a number enters as one, states are combined, and one leaves as a number. Only
// a floating-point sum depends on the order of combining, and the kernels of both devices keep to one order.
// Every NaN that leaves has the same bits, since the devices pass on different ones.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "core/primitives/ordered.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::primitives {

template <Number T>
inline constexpr Word<T> nan_bits = infinity_bits<T> | infinity_bits<T> >> 1;

/// `condition ? first : second`. GCC makes branches of that, and then does not vectorise the loop around it.
template <class Bits>
HEADRACE_HOST_DEVICE inline Bits choose(bool condition, Bits first, Bits second) {
#ifdef __CUDA_ARCH__
  return condition ? first : second;
#else
  return second ^ ((first ^ second) & -static_cast<Bits>(condition));
#endif
}

template <Number T>
struct Sum {
  using Result = T;
  /// Unsigned words wrap around, as signed ones need not.
  using State = std::conditional_t<std::is_floating_point_v<T>, double, Word<T>>;

  /// Changes no state. Adding +0 would change -0.
  HEADRACE_HOST_DEVICE State identity() const { return std::is_floating_point_v<T> ? -State{0} : State{0}; }
  /// The result for no values.
  HEADRACE_HOST_DEVICE State of_nothing() const { return State{0}; }

  HEADRACE_HOST_DEVICE State enter(T value) const { return static_cast<State>(value); }
  HEADRACE_HOST_DEVICE State combine(State first, State second) const { return first + second; }

  HEADRACE_HOST_DEVICE T leave(State state) const {
    const auto value = static_cast<T>(state);
    if constexpr (std::is_floating_point_v<T>) {
      return same_bits<T>(choose(std::isnan(value), nan_bits<T>, same_bits<Word<T>>(value)));
    } else {
      return value;
    }
  }
};

/// The least or the greatest, as the greatest of signed words. -0 counts as less than +0, which makes the
/// result independent of the order.
template <Number T>
class Extreme {
 public:
  using Result = T;
  using State = std::make_signed_t<Word<T>>;

  explicit Extreme(Operation operation) : flip_(operation == Operation::min ? -1 : 0) {
    if constexpr (std::is_floating_point_v<T>) {
      const T infinity = std::numeric_limits<T>::infinity();
      identity_ = enter(operation == Operation::min ? infinity : -infinity);
    }
  }

  HEADRACE_HOST_DEVICE State identity() const { return identity_; }
  HEADRACE_HOST_DEVICE State of_nothing() const { return identity_; }

  HEADRACE_HOST_DEVICE State enter(T value) const {
    const State state = straighten(same_bits<State>(value)) ^ flip_;
    if constexpr (std::is_floating_point_v<T>) {
      return choose(std::isnan(value), greatest, state);
    } else {
      return state;
    }
  }

  HEADRACE_HOST_DEVICE State combine(State first, State second) const {
    return first < second ? second : first;
  }

  HEADRACE_HOST_DEVICE T leave(State state) const {
    const State bits = straighten(state ^ flip_);
    if constexpr (std::is_floating_point_v<T>) {
      return same_bits<T>(choose<State>(state == greatest, nan_bits<T>, bits));
    } else {
      return same_bits<T>(bits);
    }
  }

 private:
  static constexpr State least = std::numeric_limits<State>::min();
  static constexpr State greatest = std::numeric_limits<State>::max();

  /// Turns a number's bits into a word that rises with it, and back.
  HEADRACE_HOST_DEVICE static State straighten(State bits) {
    if constexpr (std::is_floating_point_v<T>) {
      return bits ^ ((bits >> (8 * sizeof(State) - 1)) & greatest);
    } else {
      return std::is_signed_v<T> ? bits : bits ^ least;
    }
  }

  State flip_;
  State identity_ = least;
};

template <class Op>
using StateOf = typename Op::State;

template <class Op>
using ResultOf = typename Op::Result;

/// Combines neighbours in pairs, then those pairs, and so on. `Count` is a power of two.
template <int Count, class Op>
HEADRACE_HOST_DEVICE inline StateOf<Op> fold_pairs(const Op& op, const StateOf<Op>* states) {
  if constexpr (Count == 1) {
    return states[0];
  } else {
    StateOf<Op> pairs[Count / 2];
    for (int pair = 0; pair < Count / 2; ++pair) {
      pairs[pair] = op.combine(states[2 * pair], states[2 * pair + 1]);
    }
    return fold_pairs<Count / 2>(op, pairs);
  }
}

}  // namespace headrace::primitives
