// The steps of an iteration beside the screen.
#pragma once

#include "mining/screen/heaps.hpp"

namespace headrace::mining {

/// Takes a row's best centre where the bound leaves no doubt, and lists the other rows with their thresholds.
struct Settling {
  Coarse rows;
  Coarse centres;
  const Best* best;
  std::int32_t* labels;
  std::int32_t* doubtful;
  float* thresholds;
  std::int32_t* count;
};
void settle(CpuExecutor& executor, const Settling& job);
void settle(GpuExecutor& executor, const Settling& job);

void take_winners(CpuExecutor& executor, View<const std::int32_t> rows, const Heaps& heaps,
                  std::int32_t* labels);
void take_winners(GpuExecutor& executor, View<const std::int32_t> rows, const Heaps& heaps,
                  std::int32_t* labels);

/// Copies the labels, and sets the flag to 1 if any is new.
void adopt(CpuExecutor& executor, View<const std::int32_t> fresh, std::int32_t* labels, double* changed);
void adopt(GpuExecutor& executor, View<const std::int32_t> fresh, std::int32_t* labels, double* changed);

/// A cluster's rows are added in their order within each block of rows, and then the blocks in theirs. So the
/// sums have the same bits on every device, in any number of slabs.
struct Summing {
  Matrix rows;
  const std::int32_t* labels;
  const double* weights;
  int clusters;
  std::int64_t block;
  View<std::uint32_t> keys;   ///< A row's block and cluster.
  View<std::int32_t> order;   ///< The rows, to be sorted by those.
  View<std::int32_t> starts;  ///< Of each key, and the end.
  double* parts;              ///< For each key the sums of the columns, and of the weights.
  double* sums;               ///< Of the columns for each cluster, and then the weights of all.
};
void make_keys(CpuExecutor& executor, const Summing& job);
void make_keys(GpuExecutor& executor, const Summing& job);
void add_up(CpuExecutor& executor, const Summing& job);
void add_up(GpuExecutor& executor, const Summing& job);

/// Moves the centres that have any weight to their means, and gives the square of each value's move.
void move_centres(CpuExecutor& executor, const double* sums, std::int64_t clusters, View<double> centres,
                  double* moves);
void move_centres(GpuExecutor& executor, const double* sums, std::int64_t clusters, View<double> centres,
                  double* moves);

}  // namespace headrace::mining
