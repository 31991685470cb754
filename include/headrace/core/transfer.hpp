// Large arrays between their owner and the device of a job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// Where a job's arrays lie. `gpu` is that of its context, and the job then runs there.
enum class Memory : std::uint8_t { host, gpu };

/// `context.choose(cost)`, or the GPU for arrays that are on it. That is an InputError if the context names
/// the CPU.
Executor& choose(Context& context, Memory memory, const Cost& cost);

/// Like the executor's own copies, but several times as fast for large arrays in ordinary memory: the CPU's
/// threads pass them through pinned buffers. Both wait for the device, and heed a request to stop.
void upload_bytes(Context& context, Executor& executor, View<std::byte> to, View<const std::byte> from_host);
void download_bytes(Context& context, Executor& executor, View<std::byte> to_host,
                    View<const std::byte> from);

/// A job's input as its executor sees it: the array itself, or a copy on the GPU.
template <class T>
class InputArray {
 public:
  InputArray(Context& context, Executor& executor, View<const T> given, Memory memory) : view_(given) {
    if (executor.on_gpu() && memory == Memory::host) {
      copy_ = Buffer<T>(executor, given.size());
      upload_bytes(context, executor, bytes_of(copy_.view()), bytes_of(given));
      view_ = copy_.view();
    }
  }

  View<const T> view() const { return view_; }

 private:
  Buffer<T> copy_;
  View<const T> view_;
};

/// The same for an output, which the job fills and then delivers.
template <class T>
class OutputArray {
 public:
  OutputArray(Context& context, Executor& executor, View<T> given, Memory memory)
      : context_(&context),
        executor_(&executor),
        given_(given),
        copy_(executor, executor.on_gpu() && memory == Memory::host ? given.size() : 0) {}

  View<T> view() { return copy_.size() > 0 ? copy_.view() : given_; }

  /// Waits for the device.
  void deliver() {
    if (copy_.size() > 0) {
      download_bytes(*context_, *executor_, bytes_of(given_), bytes_of(copy_.view()));
    }
    executor_->synchronize();
  }

 private:
  Context* context_;
  Executor* executor_;
  View<T> given_;
  Buffer<T> copy_;
};

/// The host's stand-in for an array that may be on the GPU.
template <class T>
class HostArray {
 public:
  HostArray(Context& context, View<T> given, Memory memory)
      : context_(&context), given_(given), copy_(context.cpu(), memory == Memory::gpu ? given.size() : 0) {}

  View<T> view() { return copy_.size() > 0 ? View<T>(copy_.view()) : given_; }

  /// The same, with the array's contents.
  View<T> fetched() {
    if (copy_.size() > 0) {
      download_bytes(*context_, context_->gpu(), bytes_of(copy_.view()), bytes_of(given_));
    }
    return view();
  }

  /// Gives the array what was written here.
  void deliver() {
    if (copy_.size() > 0) {
      upload_bytes(*context_, context_->gpu(), bytes_of(given_), bytes_of(copy_.view()));
    }
  }

 private:
  Context* context_;
  View<T> given_;
  Buffer<std::remove_const_t<T>> copy_;
};

}  // namespace headrace
