// The solver's passes over the caller's vectors, which are in the matrix's own order.
#pragma once

#include "linalg/sparse/pattern.hpp"
#include "linalg/sparse/sum_space.hpp"

namespace headrace::linalg {

/// r = (b - A x) / unit, summed in double precision, with each row in its place. Returns r's norm. A null x
/// is zero. The unit keeps squares within range, whatever the scale of b.
template <Real T>
struct Residual {
  SparseView<T> matrix;
  const T* b;
  const T* x;
  double unit;
  Mapping places;
  T* r;
};

template <Real T>
double find_residual(CpuExecutor& device, SumSpace& space, const Residual<T>& residual);
template <Real T>
double find_residual(GpuExecutor& device, SumSpace& space, const Residual<T>& residual);

/// x += unit d, with each element from its place. If any would not be finite it changes none, and returns
/// false.
template <Real T>
bool add_correction(CpuExecutor& device, SumSpace& space, const T* d, double unit, Mapping places, View<T> x);
template <Real T>
bool add_correction(GpuExecutor& device, SumSpace& space, const T* d, double unit, Mapping places, View<T> x);

/// to[to_places(i)] = from[from_places(i)].
template <Real T>
void permute(CpuExecutor& device, const T* from, Mapping from_places, View<T> to, Mapping to_places);
template <Real T>
void permute(GpuExecutor& device, const T* from, Mapping from_places, View<T> to, Mapping to_places);

/// A zero counts as 1.
template <Real T>
Buffer<T> reciprocals_of_diagonal(CpuExecutor& device, const SparseView<T>& square);
template <Real T>
Buffer<T> reciprocals_of_diagonal(GpuExecutor& device, const SparseView<T>& square);

/// z = weights r, element by element. Null weights are ones.
template <Real T>
void weigh(CpuExecutor& device, const T* weights, View<const T> r, View<T> z);
template <Real T>
void weigh(GpuExecutor& device, const T* weights, View<const T> r, View<T> z);

}  // namespace headrace::linalg
