// Times CHOLMOD's supernodal factorisation. It is a program of its own because that part of CHOLMOD is under
// the GPL.
//
// It takes a file of a symmetric matrix: the number of rows and the offsets in 64 bits, the indices in 32,
// and the values. It prints the seconds of the analysis and of the faster of two factorisations, the entries
// of L, and the logarithm of the determinant.
#include <cholmod.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <vector>

#include "headrace/core/stopwatch.hpp"

namespace {

template <class T>
std::vector<T> read_array(std::ifstream& file, std::int64_t size) {
  std::vector<T> array(size);
  file.read(reinterpret_cast<char*>(array.data()), size * sizeof(T));
  return array;
}

double log_determinant(const cholmod_factor& factor) {
  const auto at = [](const void* array, std::size_t index) {
    return static_cast<const SuiteSparse_long*>(array)[index];
  };
  double sum = 0;
  for (std::size_t node = 0; node < factor.nsuper; ++node) {
    const SuiteSparse_long rows = at(factor.pi, node + 1) - at(factor.pi, node);
    for (SuiteSparse_long column = 0; column < at(factor.super, node + 1) - at(factor.super, node);
         ++column) {
      sum += 2 * std::log(static_cast<const double*>(factor.x)[at(factor.px, node) + column * (rows + 1)]);
    }
  }
  return sum;
}

}  // namespace

int main(int count, char** words) {
  std::ifstream file(count == 2 ? words[1] : "", std::ios::binary);
  if (!file) {
    std::fputs("usage: cholmod-peer FILE\n", stderr);
    return 2;
  }
  const std::int64_t rows = read_array<std::int64_t>(file, 1)[0];
  const auto offsets = read_array<std::int64_t>(file, rows + 1);
  const auto indices = read_array<std::int32_t>(file, offsets.back());
  const auto values = read_array<double>(file, offsets.back());

  cholmod_common common;
  cholmod_l_start(&common);
  common.supernodal = CHOLMOD_SUPERNODAL;
  cholmod_sparse* const whole =
      cholmod_l_allocate_sparse(rows, rows, values.size(), 1, 1, 0, CHOLMOD_REAL, &common);
  std::ranges::copy(offsets, static_cast<SuiteSparse_long*>(whole->p));
  std::ranges::copy(indices, static_cast<SuiteSparse_long*>(whole->i));
  std::ranges::copy(values, static_cast<double*>(whole->x));
  cholmod_sparse* const upper = cholmod_l_copy(whole, 1, 1, &common);

  headrace::Stopwatch stopwatch;
  cholmod_factor* const factor = cholmod_l_analyze(upper, &common);
  const double analysis = stopwatch.lap();
  double fastest = HUGE_VAL;
  for (int round = 0; round < 2; ++round) {
    cholmod_l_factorize(upper, factor, &common);
    fastest = std::min(fastest, stopwatch.lap());
  }
  if (common.status != CHOLMOD_OK) {
    return 1;
  }
  std::printf("%.17g %.17g %.17g %.17g\n", analysis, fastest, common.lnz, log_determinant(*factor));
}
