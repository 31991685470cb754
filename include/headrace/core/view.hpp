#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define HEADRACE_HOST_DEVICE __host__ __device__
#else
#define HEADRACE_HOST_DEVICE
#endif

namespace headrace {

/// A run of elements that someone else owns, on the host or on a GPU. Unlike std::span it works inside
/// kernels. Debug builds check every index.
template <class T>
class View {
 public:
  View() = default;
  HEADRACE_HOST_DEVICE View(T* data, std::int64_t size) : data_(data), size_(size) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  HEADRACE_HOST_DEVICE View(View<Mutable> other) : data_(other.data()), size_(other.size()) {}

  HEADRACE_HOST_DEVICE T* data() const { return data_; }
  HEADRACE_HOST_DEVICE std::int64_t size() const { return size_; }
  HEADRACE_HOST_DEVICE bool empty() const { return size_ == 0; }
  HEADRACE_HOST_DEVICE T* begin() const { return data_; }
  HEADRACE_HOST_DEVICE T* end() const { return data_ + size_; }

  HEADRACE_HOST_DEVICE T& operator[](std::int64_t index) const {
    assert(index >= 0 && index < size_);
    return data_[index];
  }

  HEADRACE_HOST_DEVICE View subview(std::int64_t first, std::int64_t count) const {
    assert(first >= 0 && count >= 0 && first + count <= size_);
    return {data_ + first, count};
  }

 private:
  T* data_ = nullptr;
  std::int64_t size_ = 0;
};

/// A view of a contiguous host container.
template <class Container>
auto view_of(Container& container) {
  return View(container.data(), static_cast<std::int64_t>(container.size()));
}

/// The same memory as bytes, which are constant if the elements are.
template <class T>
auto bytes_of(View<T> view) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  return View<Byte>(reinterpret_cast<Byte*>(view.data()), view.size() * std::int64_t{sizeof(T)});
}

}  // namespace headrace
