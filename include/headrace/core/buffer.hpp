#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// An uninitialised array in an executor's memory. It must not outlive the executor's context.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  Buffer(Executor& executor, std::int64_t size) : executor_(&executor) {
    if (size < 0 || size > std::numeric_limits<std::int64_t>::max() / std::int64_t{sizeof(T)}) {
      throw ResourceError("an array is too large to address");
    }
    view_ = View<T>(size == 0 ? nullptr : static_cast<T*>(executor.allocate(bytes(size))), size);
  }

  /// A copy of host memory.
  Buffer(Executor& executor, View<const T> host) : Buffer(executor, host.size()) { upload(host); }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept : executor_(other.executor_), view_(std::exchange(other.view_, {})) {}

  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(view_, other.view_);
    return *this;
  }

  ~Buffer() {
    if (!view_.empty()) {
      executor_->release(view_.data(), bytes(size()));
    }
  }

  std::int64_t size() const { return view_.size(); }
  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }
  View<T> view() { return view_; }
  View<const T> view() const { return view_; }

  void upload(View<const T> host) {
    assert(host.size() <= size());
    if (!host.empty()) {
      executor_->upload(data(), host.data(), bytes(host.size()));
    }
  }

  std::vector<T> download() const {
    std::vector<T> host(static_cast<std::size_t>(size()));
    if (!host.empty()) {
      executor_->download(host.data(), data(), bytes(size()));
    }
    return host;
  }

  void fill_bytes(std::uint8_t byte) {
    if (!view_.empty()) {
      executor_->fill(data(), byte, bytes(size()));
    }
  }

 private:
  static std::size_t bytes(std::int64_t count) { return static_cast<std::size_t>(count) * sizeof(T); }

  Executor* executor_ = nullptr;
  View<T> view_;
};

}  // namespace headrace
