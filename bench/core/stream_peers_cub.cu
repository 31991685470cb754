// CUB is given 32-bit sizes, with which it is fastest.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <memory>

#include "core/stream_peers.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::bench {
namespace {

// CUB has tunings for the operators that it knows.
#if CUDART_VERSION >= 13000
using Plus = cuda::std::plus<>;
using Greater = cuda::maximum<>;
#else
using Plus = cub::Sum;
using Greater = cub::Max;
#endif

/// `call(memory, bytes, stream)` with its working memory.
template <class Call>
std::function<void()> with_memory(GpuExecutor& gpu, const Call& call) {
  std::size_t bytes = 0;
  kernel::check(call(nullptr, bytes, gpu.activate()), "size CUB's memory");
  const auto memory = std::make_shared<Buffer<std::byte>>(gpu, static_cast<std::int64_t>(bytes));
  return [=, &gpu]() mutable { kernel::check(call(memory->data(), bytes, gpu.activate()), "run CUB"); };
}

/// The same for a call with a fourth argument, where it leaves a result.
template <class Result, class Call>
std::function<Result()> with_result(GpuExecutor& gpu, Call call) {
  const auto result = std::make_shared<Buffer<Result>>(gpu, 1);
  const auto run = with_memory(gpu, [=](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return call(memory, bytes, stream, result->data());
  });
  return [=] {
    run();
    return result->download().front();
  };
}

}  // namespace

template <class T>
std::function<double()> peer_reduce(GpuExecutor& gpu, View<const T> values, Operation operation) {
  using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  const int size = narrow<int>(values.size());
  if (operation == Operation::sum) {
    return with_result<Total>(gpu, [=](void* memory, std::size_t& bytes, cudaStream_t stream, Total* result) {
      return cub::DeviceReduce::Sum(memory, bytes, values.data(), result, size, stream);
    });
  }
  return with_result<T>(gpu, [=](void* memory, std::size_t& bytes, cudaStream_t stream, T* result) {
    return cub::DeviceReduce::Max(memory, bytes, values.data(), result, size, stream);
  });
}

template <class T, class Result>
std::function<void()> peer_scan(GpuExecutor& gpu, View<const T> values, View<Result> results,
                                Operation operation) {
  const int size = narrow<int>(values.size());
  const auto run = with_memory(gpu, [=](void* memory, std::size_t& bytes, cudaStream_t stream) {
    if constexpr (std::is_same_v<T, Result>) {
      return operation == Operation::sum
                 ? cub::DeviceScan::InclusiveSum(memory, bytes, values.data(), results.data(), size, stream)
                 : cub::DeviceScan::InclusiveScan(memory, bytes, values.data(), results.data(), Greater{},
                                                  size, stream);
    } else {
      return cub::DeviceScan::ExclusiveScan(memory, bytes, values.data(), results.data(), Plus{}, Result{0},
                                            size, stream);
    }
  });
  return [run, &gpu] {
    run();
    gpu.synchronize();
  };
}

template <class T>
std::function<std::int64_t()> peer_compact(GpuExecutor& gpu, View<const T> values,
                                           View<const std::uint8_t> flags, View<T> kept) {
  const int size = narrow<int>(values.size());
  return with_result<int>(gpu, [=](void* memory, std::size_t& bytes, cudaStream_t stream, int* count) {
    return cub::DeviceSelect::Flagged(memory, bytes, values.data(), flags.data(), kept.data(), count, size,
                                      stream);
  });
}

#define HEADRACE_REDUCE(T) \
  template std::function<double()> peer_reduce(GpuExecutor&, View<const T>, Operation);
#define HEADRACE_SCAN(T, Result) \
  template std::function<void()> peer_scan(GpuExecutor&, View<const T>, View<Result>, Operation);
#define HEADRACE_COMPACT(T)                                                                                  \
  template std::function<std::int64_t()> peer_compact(GpuExecutor&, View<const T>, View<const std::uint8_t>, \
                                                      View<T>);
HEADRACE_STREAM_CASES(HEADRACE_REDUCE, HEADRACE_SCAN, HEADRACE_COMPACT)

}  // namespace headrace::bench
