// The transforms that make the second difference along an axis diagonal: the cosine transform between walls,
// and Hartley's on a periodic axis. Either is a complex FFT of two lines at once, with a pass that mixes each
// wave with its mirror.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::fourier {

template <class T>
struct Complex {
  T real;
  T imaginary;
};

template <class T>
struct AxisTables {
  int length;
  bool is_periodic;
  const Complex<T>* roots;    ///< exp(-2 pi i k / length).
  const Complex<T>* forward;  ///< For each wave, the factors of itself and of its mirror.
  const Complex<T>* backward;
  const T* eigenvalues;
};

/// What `tables_of` needs in the executor's memory. Going forward and back again gives the same values.
template <class T>
std::vector<Complex<T>> factors_for(int length, bool is_periodic);

/// Only `solve` reads the eigenvalues.
template <class T>
AxisTables<T> tables_of(int length, bool is_periodic, const Complex<T>* factors,
                        const T* eigenvalues = nullptr) {
  return {length, is_periodic, factors, factors + length, factors + 3 * length, eigenvalues};
}

/// Line number `n` begins at `n % inner * inner_stride + n / inner * outer_stride`.
template <class T>
struct Lines {
  T* values;
  std::int64_t stride;
  std::int64_t count;
  std::int64_t inner;
  std::int64_t inner_stride;
  std::int64_t outer_stride;

  HEADRACE_HOST_DEVICE T* line(std::int64_t number) const {
    return values + number % inner * inner_stride + number / inner * outer_stride;
  }
};

/// `solve` goes forward, divides each wave by its eigenvalue plus its line's shift, and goes back.
enum class Direction : std::uint8_t { forward, backward, solve };

template <class T>
using Transform = void (*)(Executor&, const AxisTables<T>&, const Lines<T>&, Direction, const T* shifts);

std::tuple<Transform<float>, Transform<double>> transforms(CpuExecutor& cpu);
std::tuple<Transform<float>, Transform<double>> transforms(GpuExecutor& gpu);

}  // namespace headrace::fourier
