#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <string>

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
  /// Whether the elements follow one another in C's order, each aligned to its size.
  bool is_dense() const;
  bool overlaps(const Array& other) const;
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(array_.data()); }

  template <class T>
  bool holds() const {
    return array_.dtype() == nb::dtype<T>();
  }

  /// These two throw unless the array is dense, and the second unless it is writable.
  View<const std::byte> bytes() const;
  View<std::byte> writable_bytes() const;

 private:
  nb::ndarray<nb::ro> array_;
  bool writable_;
};

void bind_array(nb::module_& native);

}  // namespace headrace::python
