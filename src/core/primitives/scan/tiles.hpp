// The order in which values are scanned, which both devices keep to. Only neighbouring stretches are ever
// combined.
//
//     run    the values of 16 bytes of results, combined in order
//     row    32 runs, scanned by doubling the distance
//     part   8 rows, in order
//     tile   8 parts, in order
//
// The tiles are combined as look_back.cuh says. A run then starts from
//
//     (before the tile + earlier parts) + (earlier rows + earlier runs)
//
// and takes its values one by one.
#pragma once

#include "core/primitives/operations.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::primitives {

template <class Result>
struct ScanTile {
  static constexpr int runs = 32;
  static constexpr int rows = 8;
  static constexpr int parts = 8;

  static constexpr int run_size = 16 / sizeof(Result);
  static constexpr int row_size = runs * run_size;
  static constexpr int part_size = rows * row_size;
  static constexpr int size = parts * part_size;
};

template <class Value, class Op>
struct Scan {
  View<const Value> values;
  View<ResultOf<Op>> results;
  Op op;
  bool exclusive;

  /// What comes before the first value.
  HEADRACE_HOST_DEVICE StateOf<Op> start() const { return exclusive ? op.of_nothing() : op.identity(); }

  HEADRACE_HOST_DEVICE StateOf<Op> run_total(const Value* run) const {
    StateOf<Op> total = op.enter(run[0]);
    for (int item = 1; item < ScanTile<ResultOf<Op>>::run_size; ++item) {
      total = op.combine(total, op.enter(run[item]));
    }
    return total;
  }

  HEADRACE_HOST_DEVICE void finish_run(StateOf<Op> state, const Value* run, ResultOf<Op>* run_results) const {
    for (int item = 0; item < ScanTile<ResultOf<Op>>::run_size; ++item) {
      const StateOf<Op> next = op.combine(state, op.enter(run[item]));
      run_results[item] = op.leave(exclusive ? state : next);
      state = next;
    }
  }
};

template <class Value, class Op>
void scan_tiles(CpuExecutor& cpu, const Scan<Value, Op>& scan);
template <class Value, class Op>
void scan_tiles(GpuExecutor& gpu, const Scan<Value, Op>& scan);

/// Expands `macro(Value, Op)` for every kind of scan.
#define HEADRACE_FOR_EACH_SCAN(macro)                    \
  HEADRACE_SCANS_OF(macro, std::int32_t, std::int32_t)   \
  HEADRACE_SCANS_OF(macro, std::int32_t, std::int64_t)   \
  HEADRACE_SCANS_OF(macro, std::int64_t, std::int64_t)   \
  HEADRACE_SCANS_OF(macro, std::uint32_t, std::uint32_t) \
  HEADRACE_SCANS_OF(macro, std::uint32_t, std::uint64_t) \
  HEADRACE_SCANS_OF(macro, std::uint64_t, std::uint64_t) \
  HEADRACE_SCANS_OF(macro, float, float)                 \
  HEADRACE_SCANS_OF(macro, float, double)                \
  HEADRACE_SCANS_OF(macro, double, double)
#define HEADRACE_SCANS_OF(macro, Value, Result) macro(Value, Sum<Result>) macro(Value, Extreme<Result>)

}  // namespace headrace::primitives
