#include "core/cpu/vector_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/vector_loops.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A value that the compiler must take as it comes.
template <class T>
T opaque(T value) {
  const volatile T copy = value;
  return copy;
}

/// Applies `step`, which is two operations, to twelve independent vectors: enough to hide the latency of
/// every unit, and few enough for 16 registers. They are arguments because scalable vectors cannot be put in
/// an array.
template <class T, class Step>
double run_chains(std::int64_t rounds, Step step) {
  const hn::ScalableTag<T> tag;
  const auto first = hn::Set(tag, opaque(T{1}));
  const auto second = hn::Set(tag, opaque(T{0}));
  const auto start = [&]() HWY_ATTR { return hn::Set(tag, opaque(T{1})); };
  const auto run = [&](auto... chains) HWY_ATTR {
    for (std::int64_t round = 0; round < rounds; ++round) {
      ((chains = step(chains, first, second)), ...);
    }
    (opaque(hn::GetLane(chains)), ...);
    return 2.0 * sizeof...(chains) * static_cast<double>(hn::Lanes(tag)) * static_cast<double>(rounds);
  };
  return run(start(), start(), start(), start(), start(), start(), start(), start(), start(), start(),
             start(), start());
}

template <class T>
double run_multiply_adds(std::int64_t rounds) {
  return run_chains<T>(
      rounds, [](auto value, auto factor, auto term) HWY_ATTR { return hn::MulAdd(value, factor, term); });
}

double fp32_loop(std::int64_t rounds) {
  return run_multiply_adds<float>(rounds);
}

double fp64_loop(std::int64_t rounds) {
  return run_multiply_adds<double>(rounds);
}

double int16_loop(std::int64_t rounds) {
  return run_chains<std::int16_t>(rounds, [](auto value, auto term, auto floor)
                                              HWY_ATTR { return hn::Max(hn::Add(value, term), floor); });
}

VectorTarget this_target() {
  const std::size_t words = hn::Lanes(hn::ScalableTag<std::uint32_t>());
  return {.name = hwy::TargetName(HWY_TARGET), .bits = static_cast<int>(32 * words)};
}

}  // namespace
}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(this_target);
HWY_EXPORT(fp32_loop);
HWY_EXPORT(fp64_loop);
HWY_EXPORT(int16_loop);

VectorTarget vector_target() {
  return HWY_DYNAMIC_DISPATCH(this_target)();
}

double run_fp32_multiply_adds(std::int64_t rounds) {
  return HWY_DYNAMIC_DISPATCH(fp32_loop)(rounds);
}

double run_fp64_multiply_adds(std::int64_t rounds) {
  return HWY_DYNAMIC_DISPATCH(fp64_loop)(rounds);
}

double run_int16_adds_and_maxima(std::int64_t rounds) {
  return HWY_DYNAMIC_DISPATCH(int16_loop)(rounds);
}

}  // namespace headrace
#endif
