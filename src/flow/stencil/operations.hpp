#pragma once

#include <span>
#include <tuple>

#include "flow/stencil/expression.hpp"

namespace headrace::flow {

/// A run of values, or with a mask of 0 the same vector again and again.
template <class T>
struct Source {
  const T* values;
  int mask;
};

constexpr int most_terms = 8;

/// Of any operator that has operands. It goes on to a whole number of vectors. A sum may have up to
/// `most_terms`, added from the left. Of more than two only the last may be a constant, and that is no term
/// but a factor of the sum.
template <class T>
using Operate = void (*)(Operator operation, std::span<const Source<T>> sources, T* results, int count);

std::tuple<Operate<float>, Operate<double>> operations();

}  // namespace headrace::flow
