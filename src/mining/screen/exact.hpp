// What decides: distances and correlations in double precision. Every matrix here is in the executor's
// memory.
#pragma once

#include "headrace/core/executor.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// A row of one matrix and a row of another. As one little-endian word it sorts by the first.
struct alignas(8) Candidate {
  std::int32_t column;
  std::int32_t row;

  Candidate() = default;
  HEADRACE_HOST_DEVICE Candidate(std::int32_t first, std::int32_t second) : column(second), row(first) {}
};

/// The first three are losses: the squared distance, 1 less the cosine, and the inner product negated.
enum class Measure : std::uint8_t { l2, cosine, inner_product, correlation };

struct Moments {
  double mean;     ///< 0 unless it is for a correlation.
  double squares;  ///< About that mean. It is exactly 0 for a constant row.
};

/// Rows with their moments, which a cosine and a correlation need.
struct Operand {
  Matrix matrix;
  const Moments* moments = nullptr;
};

struct MomentsJob {
  Matrix matrix;
  bool centres;
  bool allows_nan;
  Moments* moments;
  std::int64_t* first_bad;  ///< The least row with a value that is not finite, or too large.
};
void find_moments(CpuExecutor& executor, const MomentsJob& job);
void find_moments(GpuExecutor& executor, const MomentsJob& job);

struct ExactJob {
  Measure measure;
  Operand rows;
  Operand columns;
  std::int64_t count;
  /// The pairs are these, or else each row with its label, or else each row with all columns in turn.
  const Candidate* pairs;
  const std::int32_t* labels;
  double* values;
};
void measure_pairs(CpuExecutor& executor, const ExactJob& job);
void measure_pairs(GpuExecutor& executor, const ExactJob& job);

}  // namespace headrace::mining
