// Other libraries' primitives: CUB on a GPU, and the C++ library's parallel algorithms on the
// CPU. Each function prepares a call, so that its working memory is not timed. The calls wait for their
// device.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/stream_arrays.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::bench {

/// It adds floats in single precision, and integers in 64 bits.
template <class T>
std::function<double()> peer_reduce(CpuExecutor& cpu, View<const T> values, Operation operation);
template <class T>
std::function<double()> peer_reduce(GpuExecutor& gpu, View<const T> values, Operation operation);

/// To wider results it is an exclusive sum, as from counts to offsets.
template <class T, class Result>
std::function<void()> peer_scan(CpuExecutor& cpu, View<const T> values, View<Result> results,
                                Operation operation);
template <class T, class Result>
std::function<void()> peer_scan(GpuExecutor& gpu, View<const T> values, View<Result> results,
                                Operation operation);

template <class T>
std::function<std::int64_t()> peer_compact(CpuExecutor& cpu, View<const T> values,
                                           View<const std::uint8_t> flags, View<T> kept);
template <class T>
std::function<std::int64_t()> peer_compact(GpuExecutor& gpu, View<const T> values,
                                           View<const std::uint8_t> flags, View<T> kept);

/// The greatest k without their indices, by std::partial_sort_copy on each thread's share.
std::vector<float> peer_top_k(CpuExecutor& cpu, View<const float> values, std::int64_t k);

}  // namespace headrace::bench
