// The module's arguments and results between Python and C++.
#pragma once

#include <nanobind/nanobind.h>

#include <initializer_list>
#include <type_traits>

#include "frame/array.hpp"
#include "frame/keywords.hpp"
#include "frame/text.hpp"
#include "headrace/linalg/sparse.hpp"
#include "headrace/linalg/spmv.hpp"

namespace headrace::python {

/// From a tuple of the number of columns and the three arrays, which must outlive it.
struct SparseArgument {
  explicit SparseArgument(const nb::tuple& parts)
      : columns(nb::cast<std::int64_t>(parts[0])),
        offsets(nb::cast<const Array*>(parts[1])),
        indices(nb::cast<const Array*>(parts[2])),
        values(nb::cast<const Array*>(parts[3])) {}

  template <linalg::Real T>
  linalg::SparseView<T> view() const {
    return {
        {offsets->extent(0) - 1, columns, offsets->view<linalg::Offset>(), indices->view<linalg::Index>()},
        values->view<T>(),
        values->memory()};
  }

  /// About the most that so many passes over it take.
  double seconds(double passes) const {
    return 1e-8 * passes * static_cast<double>(values->extent(0) + offsets->extent(0));
  }

  std::int64_t columns;
  const Array* offsets;
  const Array* indices;
  const Array* values;
};

/// Calls `job` with a zero of the array's type.
template <class Job>
decltype(auto) with_real(const Array& array, const Job& job) {
  return array.holds<float>() ? job(float{}) : job(double{});
}

/// One of an enumeration's values, by the names that the library gives them. The last is that of `last`.
template <class Choice>
Choice named(const Keywords& keywords, const char* name, Choice last) {
  std::vector<std::string_view> words;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    words.push_back(to_string(static_cast<Choice>(value)));
  }
  return static_cast<Choice>(Keywords::place_among(name, keywords.text(name), words));
}

inline int block_of(const Keywords& keywords) {
  return keywords.has("block") ? keywords.count("block", 1) : 0;
}

void bind_solvers(nb::module_& module);

}  // namespace headrace::python
