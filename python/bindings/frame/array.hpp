#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "headrace/core/error.hpp"
#include "headrace/core/transfer.hpp"
#include "headrace/core/view.hpp"

namespace headrace::python {

namespace nb = nanobind;

/// Another library's array, held through DLPack. Its methods need no GIL.
class Array {
 public:
  /// From a DLPack capsule, or an array on the host.
  Array(nb::handle source, bool writable);

  /// As NumPy names it, such as `float32`.
  std::string dtype() const;
  std::size_t dimensions() const { return array_.ndim(); }
  std::int64_t extent(std::size_t dimension) const;
  bool on_gpu() const;
  Memory memory() const { return on_gpu() ? Memory::gpu : Memory::host; }
  /// Whether the elements follow one another in C's order, each aligned to its size.
  bool is_dense() const;
  bool overlaps(const Array& other) const;
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(array_.data()); }

  template <class T>
  bool holds() const {
    return array_.dtype() == nb::dtype<T>();
  }

  template <class T>
  void require() const {
    if (!holds<T>()) {
      throw InputError("the job cannot take an array of " + dtype() + " here");
    }
  }

  /// These two throw unless the array is dense, and the second unless it is writable.
  View<const std::byte> bytes() const;
  View<std::byte> writable_bytes() const;

  /// The same two as elements, which must be of this type.
  template <class T>
  View<const T> view() const {
    return elements<const T>(bytes());
  }
  template <class T>
  View<T> writable_view() const {
    return elements<T>(writable_bytes());
  }

 private:
  template <class T, class Byte>
  View<T> elements(View<Byte> memory) const {
    require<std::remove_const_t<T>>();
    return {reinterpret_cast<T*>(memory.data()), memory.size() / std::int64_t{sizeof(T)}};
  }

  nb::ndarray<nb::ro> array_;
  bool writable_;
};

void bind_array(nb::module_& native);

}  // namespace headrace::python
