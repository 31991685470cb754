// An array that kernels append to. Like all of headrace/kernel, this is not a stable interface.
//
//     kernel::Vector<std::int64_t> found(executor);
//     found.append([&](kernel::Appender<std::int64_t> out) { find_negatives(executor, values, out); });
//
// There a kernel calls `out.push_back(index)`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/atomic.hpp"

namespace headrace::kernel {

/// A kernel's end of a Vector, which any number of threads may use at once. Their elements come in any order.
/// What does not fit is counted, so that the host learns how much room is needed.
template <class T>
class Appender {
 public:
  HEADRACE_HOST_DEVICE Appender(View<T> room, std::int64_t* count) : room_(room), count_(count) {}

  /// Returns the element's index, or -1 if it does not fit.
  HEADRACE_HOST_DEVICE std::int64_t push_back(const T& element) const {
    // nvcc makes one atomic addition of a warp's.
    const std::int64_t index = atomic_add(*count_, 1);
    if (index >= room_.size()) {
      return -1;
    }
    room_[index] = element;
    return index;
  }

  /// Neighbouring places for the caller to fill, or none if they do not all fit.
  HEADRACE_HOST_DEVICE View<T> extend(std::int64_t count) const {
    const std::int64_t first = atomic_add(*count_, count);
    return first + count <= room_.size() ? room_.subview(first, count) : View<T>();
  }

 private:
  View<T> room_;
  std::int64_t* count_;
};

/// It lives in an executor's memory, and must not outlive that. Its methods are for the host, and those that
/// need its size wait for the device.
template <class T>
class Vector {
 public:
  explicit Vector(Executor& executor, std::int64_t capacity = 0)
      : executor_(&executor), room_(executor, capacity), count_(executor, 1) {
    clear();
  }

  std::int64_t capacity() const { return room_.size(); }

  /// Throws ResourceError, with the capacity that was needed, if an element did not fit.
  std::int64_t size() const {
    const std::int64_t count = appended();
    if (count > capacity()) {
      throw ResourceError("a vector with room for " + std::to_string(capacity()) + " elements was given " +
                          std::to_string(count));
    }
    return count;
  }

  View<T> view() { return room_.view().subview(0, size()); }
  View<const T> view() const { return room_.view().subview(0, size()); }

  std::vector<T> download() const {
    std::vector<T> host(static_cast<std::size_t>(size()));
    if (!host.empty()) {
      executor_->download(host.data(), room_.data(), host.size() * sizeof(T));
    }
    return host;
  }

  void clear() { count_.fill_bytes(0); }

  /// Replaces the elements by those of the host.
  void assign(View<const T> host) {
    const std::int64_t count = host.size();
    if (count > capacity()) {
      grow(0, count);
    }
    room_.upload(host);
    count_.upload({&count, 1});
  }

  /// Keeps the elements. Earlier views and appenders become invalid if it grows.
  void reserve(std::int64_t wanted) {
    if (wanted > capacity()) {
      grow(size(), wanted);
    }
  }

  /// For kernels whose elements are known to fit. It does not wait for the device.
  Appender<T> appender() { return {room_.view(), count_.data()}; }

  /// Calls `step(appender)`. If what that appends does not fit, it takes it back, grows, and calls again. So
  /// the step must change nothing else that it reads.
  template <class Step>
  void append(const Step& step) {
    const std::int64_t before = size();
    step(appender());
    for (std::int64_t needed = appended(); needed > capacity(); needed = appended()) {
      count_.upload({&before, 1});
      grow(before, std::max(needed, capacity() + capacity() / 2));
      step(appender());
    }
  }

 private:
  std::int64_t appended() const { return count_.download().front(); }

  void grow(std::int64_t kept, std::int64_t wanted) {
    Buffer<T> larger(*executor_, wanted);
    if (kept > 0) {
      executor_->copy(larger.data(), room_.data(), static_cast<std::size_t>(kept) * sizeof(T));
    }
    room_ = std::move(larger);
  }

  Executor* executor_;
  Buffer<T> room_;
  Buffer<std::int64_t> count_;
};

}  // namespace headrace::kernel
