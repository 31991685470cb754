// Rows in 16 bits, with a proven bound on what that costs.
//
// A row is first mapped to a vector x in a space where the nearest is that of the greatest S = a.b - n(b) /
// 2, with n(b) being |b|^2 or 0. It is then rounded to x' = x - e. For any l > 0,
//
//     2 |a.b - a'.b'| <= 2 |e_a| |b| + 2 |a'| |e_b| <= s(a) + s(b),   with s(x) = |e|^2 / l + l max(|x|^2,
//     |x'|^2).
//
// The slack s has each row's true error, so it also covers underflow, and a term for the rounding of the
// sums. With a column's bias c = (s(b) - n(b)) / 2 and the coarse score g = a'.b' + c,
//
//     g - s(b) - s(a) / 2 <= S <= g + s(a) / 2.
//
// A row that 16 bits cannot hold is wild: its slack is infinite, so it is always a candidate.
#pragma once

#include "mining/screen/exact.hpp"

namespace headrace::mining {

/// Rows come in panels of 16. The CPU has integers with a scale for each row, and in a panel the rows' pairs
/// of columns side by side. A GPU has half floats, and each 16 columns of a panel as a tensor core's
/// fragment.
struct Coarse {
  static constexpr int panel = 16;
  static constexpr int row_padding = 256;

  std::uint32_t* words;
  int count;
  int pairs;  ///< Of columns, with the padding.
  float* scales;
  float* biases;
  float* slacks;
  /// As a row of the screen: S is the offset plus the slope times the exact value.
  double* offsets;
  double* slopes;
};

struct PackJob {
  Measure measure;
  Operand source;
  const std::int32_t*
      chosen;  ///< The rows to take. Without any, row `place * stride` of the source, going around.
  std::int64_t stride;
  bool are_queries;
  const double* centre;
  double scale;
  Coarse coarse;
};
void pack(CpuExecutor& executor, const PackJob& job);
void pack(GpuExecutor& executor, const PackJob& job);

/// Finds the pairs whose g is at least the row's threshold, in no order.
struct SieveJob {
  Coarse rows;
  Coarse columns;
  int begin;  ///< Of the columns.
  int end;
  const float* thresholds;
  bool absolute;  ///< Whether |g| counts.
  View<Candidate> found;
  std::int64_t* count;  ///< It goes on past their room.
};
void sieve(CpuExecutor& executor, const SieveJob& job);
void sieve(GpuExecutor& executor, const SieveJob& job);

/// A row's greatest g, its column, and the next greatest.
struct Best {
  float first;
  float second;
  std::int32_t column;
};

/// No bias may be infinite, but for the padding's.
void find_best(CpuExecutor& executor, const Coarse& rows, const Coarse& columns, Best* best);
void find_best(GpuExecutor& executor, const Coarse& rows, const Coarse& columns, Best* best);

/// The biases of wild rows and of the padding. They stay finite, so that their last bits can hold a number.
inline constexpr float wild_bias = 1e36F;

/// The least g of a pair whose exact value is as good as this.
HEADRACE_HOST_DEVICE inline float threshold_for(const Coarse& rows, std::int64_t row, double value) {
  const double least = rows.offsets[row] + rows.slopes[row] * value - rows.slacks[row] / 2;
  // Rounded down, and no higher than a wild column's g.
  return least > -1e30
             ? static_cast<float>(least < 1e30 ? least - (least < 0 ? -least : least) * 0x1p-22 : 1e30)
             : -2 * wild_bias;
}

}  // namespace headrace::mining
