#include "particles/engine/streams.hpp"

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/kept.hpp"

namespace headrace::particles {

#ifdef HEADRACE_EMULATED_GPU

void follow(GpuExecutor& /*waiter*/, GpuExecutor& leader) {
  leader.synchronize();
}

void set_urgent(GpuExecutor& /*gpu*/, bool /*is_urgent*/) noexcept {}

#else

void follow(GpuExecutor& waiter, GpuExecutor& leader) {
  CUstream_st* const stream = leader.activate();
  std::shared_ptr<void>& kept = kernel::kept(leader, "event");
  if (!kept) {
    cudaEvent_t made = nullptr;
    kernel::check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "make an event");
    kept = std::shared_ptr<CUevent_st>(made, cudaEventDestroy);
  }
  auto* const event = static_cast<CUevent_st*>(kept.get());
  kernel::check(cudaEventRecord(event, stream), "mark a stream");
  kernel::check(cudaStreamWaitEvent(waiter.activate(), event), "join two streams");
}

/// It only changes the speed, so a refusal does not matter.
void set_urgent(GpuExecutor& gpu, bool is_urgent) noexcept {
  try {
    CUstream_st* const stream = gpu.activate();
    int least = 0;
    int greatest = 0;
    kernel::check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "give its priorities");
    cudaStreamAttrValue value{};
    value.priority = is_urgent ? greatest : least;
    kernel::check(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value), "set a priority");
  } catch (const ResourceError&) {  // NOLINT(bugprone-empty-catch)
  }
}

#endif

}  // namespace headrace::particles
