// What the stream primitives share: their element types, and the order of numbers.
//
// Each primitive takes an executor, and views of memory that its device can reach. On a GPU the work is
// queued behind the executor's earlier work, and may still run when the call returns. Views whose sizes do
// not fit together are an InputError. An output may not overlap an input unless the primitive says so. Every
// device and any number of threads give the same bytes.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "headrace/core/view.hpp"

namespace headrace {

template <class T>
concept Number =
    std::same_as<T, std::int32_t> || std::same_as<T, std::uint32_t> || std::same_as<T, std::int64_t> ||
    std::same_as<T, std::uint64_t> || std::same_as<T, float> || std::same_as<T, double>;

/// Expands `macro(T)` for every Number, as explicit instantiations need.
#define HEADRACE_FOR_EACH_NUMBER(macro) \
  macro(std::int32_t) macro(std::uint32_t) macro(std::int64_t) macro(std::uint64_t) macro(float) macro(double)

/// The 64-bit type of the same kind, in which sums are taken.
template <Number T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, double,
                                std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

/// A view that is only read. Its type follows from another argument, so a mutable view converts to it.
template <class T>
using InputView = std::type_identity_t<View<const T>>;

/// Integer sums wrap around. A NaN makes each of the three NaN.
enum class Operation : std::uint8_t { sum, min, max };

/// As in NumPy, NaN is greater than every number, all NaNs are equal, and -0 equals +0.
enum class Order : std::uint8_t { ascending, descending };

}  // namespace headrace
