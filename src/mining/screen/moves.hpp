// The small steps between the screen and the exact values.
#pragma once

#include "mining/screen/coarse.hpp"

namespace headrace::mining {

void gather_rows(CpuExecutor& executor, const Matrix& matrix, View<const std::int64_t> rows, double* values);
void gather_rows(GpuExecutor& executor, const Matrix& matrix, View<const std::int64_t> rows, double* values);

/// From places among the packed rows and columns to the rows of their sheets.
struct Renaming {
  View<Candidate> pairs;
  const std::int32_t* chosen;  ///< Of the rows, if they were.
  std::int64_t stride;
  std::int64_t columns;
};
void rename(CpuExecutor& executor, const Renaming& job);
void rename(GpuExecutor& executor, const Renaming& job);

/// For a correlation of at least `least`, lowered by `margin`.
void set_thresholds(CpuExecutor& executor, const Coarse& rows, double least, float margin, float* thresholds);
void set_thresholds(GpuExecutor& executor, const Coarse& rows, double least, float margin, float* thresholds);

/// The greatest slack that is not a wild row's, as its bits.
void find_slack(CpuExecutor& executor, const Coarse& rows, std::int32_t* most);
void find_slack(GpuExecutor& executor, const Coarse& rows, std::int32_t* most);

}  // namespace headrace::mining
