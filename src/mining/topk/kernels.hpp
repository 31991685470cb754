#pragma once

#include "headrace/mining/topk.hpp"
#include "mining/screen/heaps.hpp"

namespace headrace::mining {

/// A table with each of its columns in order.
struct SortedLists {
  int rows;
  int columns;
  const double* values;        ///< Row after row.
  const std::int32_t* order;   ///< For each column its rows, from the greatest value on. A negative weight
                               ///< reads it from the end.
  const std::int32_t* places;  ///< Row after row: where each value is in that.
};

struct Queries {
  Score score;
  const double* weights;
  View<const std::int32_t> active;
  std::int32_t* depths;  ///< How far each has read its lists.
  Heaps heaps;
};

struct TopkJob {
  enum class Step : std::uint8_t {
    read,   ///< Places `begin` to `end` of the lists.
    scan,   ///< Those rows, but for what a query has read.
    judge,  ///< Sets the depths to `end`, and finds how deep each query need go for its present last row.
  };

  Step step;
  SortedLists lists;
  Queries queries;
  int begin;
  int end;
  View<Candidate> found;
  std::int64_t* count;
  double* losses;
  std::int32_t* needed;
};

void take(CpuExecutor& executor, const TopkJob& job);
void take(GpuExecutor& executor, const TopkJob& job);

/// The matrix as doubles.
void widen(CpuExecutor& executor, const Matrix& matrix, double* values);
void widen(GpuExecutor& executor, const Matrix& matrix, double* values);

/// Before one column is sorted, and after.
void list_column(CpuExecutor& executor, const SortedLists& lists, int column, double* keys,
                 std::int32_t* rows);
void list_column(GpuExecutor& executor, const SortedLists& lists, int column, double* keys,
                 std::int32_t* rows);
void note_places(CpuExecutor& executor, const SortedLists& lists, int column, std::int32_t* places);
void note_places(GpuExecutor& executor, const SortedLists& lists, int column, std::int32_t* places);

}  // namespace headrace::mining
