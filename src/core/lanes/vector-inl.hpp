// Lanes that are a vector of Highway's, with the operators of a number. See each_target.hpp.
HEADRACE_LANES_BEGIN(lanes)

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
inline constexpr int lane_count = static_cast<int>(hn::MaxLanes(Tag<T>()));

template <class T>
struct Lanes {
  hn::Vec<Tag<T>> raw;

  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<Tag<T>> vector) : raw(vector) {}
  HWY_INLINE Lanes(T value) : raw(hn::Set(Tag<T>(), value)) {}
};

template <class T>
struct Truths {
  hn::Mask<Tag<T>> raw;
};

/// A second operand may be a number.
template <class T>
using Operand = std::type_identity_t<Lanes<T>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_LANES_OPERATOR(sign, Result, function)                             \
  template <class T>                                                                \
  HWY_INLINE Result<T> operator sign(Lanes<T> one, Operand<T> other) {              \
    return {hn::function(one.raw, other.raw)};                                      \
  }                                                                                 \
  template <class T>                                                                \
  HWY_INLINE Result<T> operator sign(std::type_identity_t<T> one, Lanes<T> other) { \
    return {hn::function(Lanes<T>(one).raw, other.raw)};                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_LANES_OPERATOR(+, Lanes, Add)
HEADRACE_LANES_OPERATOR(-, Lanes, Sub)
HEADRACE_LANES_OPERATOR(*, Lanes, Mul)
HEADRACE_LANES_OPERATOR(/, Lanes, Div)
HEADRACE_LANES_OPERATOR(<, Truths, Lt)
HEADRACE_LANES_OPERATOR(<=, Truths, Le)
HEADRACE_LANES_OPERATOR(>, Truths, Gt)
HEADRACE_LANES_OPERATOR(>=, Truths, Ge)

template <class T>
HWY_INLINE Lanes<T> operator-(Lanes<T> value) {
  return hn::Neg(value.raw);
}

template <class T>
HWY_INLINE Truths<T> operator!(Truths<T> which) {
  return {hn::Not(which.raw)};
}

template <class T>
HWY_INLINE Truths<T> both(Truths<T> one, Truths<T> other) {
  return {hn::And(one.raw, other.raw)};
}

template <class T>
HWY_INLINE Truths<T> either(Truths<T> one, Truths<T> other) {
  return {hn::Or(one.raw, other.raw)};
}

template <class T>
HWY_INLINE bool any(Truths<T> which) {
  return !hn::AllFalse(Tag<T>(), which.raw);
}

/// Of NaN and a number, these two may give either.
template <class T>
HWY_INLINE Lanes<T> minimum(Lanes<T> one, Operand<T> other) {
  return hn::Min(one.raw, other.raw);
}

template <class T>
HWY_INLINE Lanes<T> maximum(Lanes<T> one, Operand<T> other) {
  return hn::Max(one.raw, other.raw);
}

template <class T>
HWY_INLINE Lanes<T> magnitude(Lanes<T> value) {
  return hn::Abs(value.raw);
}

template <class T>
HWY_INLINE Lanes<T> select(Truths<T> which, Operand<T> yes, Operand<T> no) {
  return hn::IfThenElse(which.raw, yes.raw, no.raw);
}

template <class T>
HWY_INLINE Lanes<T> root(Lanes<T> value) {
  return hn::Sqrt(value.raw);
}

template <class T>
HWY_INLINE Lanes<T> inverse(Lanes<T> value) {
  return T{1} / value;
}

/// Of a normal positive number, to nine digits. Its bits are nearly its logarithm, which gives Newton's
/// iteration a start within 4%.
template <class T>
HWY_INLINE Lanes<T> inverse_cube_root(Lanes<T> value) {
  const hn::RebindToSigned<Tag<T>> whole;
  constexpr T bits_of_one = std::bit_cast<hwy::MakeSigned<T>>(T{1});
  constexpr T bits_of_binade = std::int64_t{1} << (std::numeric_limits<T>::digits - 1);
  const Lanes<T> bits = hn::ConvertTo(Tag<T>(), hn::BitCast(whole, value.raw));
  const Lanes<T> guess = (4 * bits_of_one / 3 - T{0.066F} * bits_of_binade) - bits * (T{1} / 3);
  Lanes<T> result = hn::BitCast(Tag<T>(), hn::ConvertTo(whole, guess.raw));
  const Lanes<T> third = value * (T{1} / 3);
  for (int step = 0; step < 3; ++step) {
    result = result * (T{4} / 3 - (third * result) * (result * result));
  }
  return result;
}

/// Of a positive number.
template <class T>
HWY_INLINE Lanes<T> logarithm(Lanes<T> value) {
  return hn::Log(Tag<T>(), value.raw);
}

template <class T>
HWY_INLINE Lanes<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(T* to, Lanes<T> value) {
  hn::StoreU(value.raw, Tag<T>(), to);
}

HEADRACE_LANES_END
