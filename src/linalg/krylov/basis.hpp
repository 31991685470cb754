// A basis of long vectors, one after another, for GMRES and for Lanczos. Coefficients stay on the device.
#pragma once

#include <cstdint>

#include "headrace/linalg/sparse.hpp"
#include "linalg/sparse/sum_space.hpp"

namespace headrace::linalg {

/// The inner product of `vector` with each of the first vectors of the basis, one for each coefficient.
template <Real T>
void project(CpuExecutor& device, SumSpace& space, const T* basis, View<const T> vector,
             View<double> coefficients);
template <Real T>
void project(GpuExecutor& device, SumSpace& space, const T* basis, View<const T> vector,
             View<double> coefficients);

/// vector += factor (basis coefficients).
template <Real T>
void add_combination(CpuExecutor& device, const T* basis, View<const double> coefficients, double factor,
                     View<T> vector);
template <Real T>
void add_combination(GpuExecutor& device, const T* basis, View<const double> coefficients, double factor,
                     View<T> vector);

/// With numbers from -1/2 to 1/2 that depend on the seed alone.
template <Real T>
void fill_randomly(CpuExecutor& device, std::uint64_t seed, View<T> vector);
template <Real T>
void fill_randomly(GpuExecutor& device, std::uint64_t seed, View<T> vector);

/// Divides a vector by the root of `square`, or makes it zero if that is zero.
template <Real T>
void normalize(CpuExecutor& device, const double* square, View<T> vector);
template <Real T>
void normalize(GpuExecutor& device, const double* square, View<T> vector);

}  // namespace headrace::linalg
