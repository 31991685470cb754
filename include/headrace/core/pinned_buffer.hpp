#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// An uninitialised array in host memory, for a GPU's `queue_upload` and `queue_download`. It must not
/// outlive the executor's context.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedBuffer() = default;

  PinnedBuffer(GpuExecutor& gpu, std::int64_t size)
      : gpu_(&gpu), view_(size == 0 ? nullptr : static_cast<T*>(gpu.allocate_pinned(bytes(size))), size) {}

  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;
  PinnedBuffer(PinnedBuffer&& other) noexcept : gpu_(other.gpu_), view_(std::exchange(other.view_, {})) {}

  PinnedBuffer& operator=(PinnedBuffer&& other) noexcept {
    std::swap(gpu_, other.gpu_);
    std::swap(view_, other.view_);
    return *this;
  }

  ~PinnedBuffer() {
    if (!view_.empty()) {
      gpu_->release_pinned(view_.data(), bytes(size()));
    }
  }

  std::int64_t size() const { return view_.size(); }
  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }
  View<T> view() { return view_; }
  View<const T> view() const { return view_; }

  /// Queues a copy of the first `to.size()` elements to the GPU.
  void queue_upload(View<T> to) const {
    if (!to.empty()) {
      gpu_->queue_upload(to.data(), view_.subview(0, to.size()).data(), bytes(to.size()));
    }
  }

  /// Queues a copy from the GPU into the first `from.size()` elements.
  void queue_download(View<const T> from) {
    if (!from.empty()) {
      gpu_->queue_download(view_.subview(0, from.size()).data(), from.data(), bytes(from.size()));
    }
  }

 private:
  static std::size_t bytes(std::int64_t count) { return static_cast<std::size_t>(count) * sizeof(T); }

  GpuExecutor* gpu_ = nullptr;
  View<T> view_;
};

}  // namespace headrace
