// A job's results as Python's objects.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "frame/text.hpp"

namespace headrace::python {

/// A NumPy array of memory that `holder` owns, and takes along when it is moved.
template <class Holder, class T>
nb::object to_array(Holder holder, T* data, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<Holder>(std::move(holder));
  const nb::capsule owner(owned.get(), [](void* kept) noexcept { delete static_cast<Holder*>(kept); });
  owned.release();  // NOLINT(bugprone-unused-return-value): the capsule has it
  return nb::ndarray<nb::numpy, T>(data, shape, owner).cast();
}

/// With `columns`, it has two dimensions.
template <class T>
nb::object to_array(std::vector<T> values, std::size_t columns = 0) {
  values.reserve(1);  // NumPy takes no null pointer.
  T* const data = values.data();
  const std::size_t size = values.size();
  return columns == 0 ? to_array(std::move(values), data, {size})
                      : to_array(std::move(values), data, {size / columns, columns});
}

inline nb::list to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) {
    list.append(to_str(text));
  }
  return list;
}

}  // namespace headrace::python
