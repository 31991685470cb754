// Every loop here is over independent runs, and the compiler vectorises it for each of Highway's targets.
#include "core/primitives/scan/cpu_parts.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/scan/cpu_parts.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::primitives::HWY_NAMESPACE {
namespace {

/// A state for each run of a part. Each row has identities before it, so that its first runs need no care.
template <class Op>
class Rows {
 public:
  using Tile = ScanTile<ResultOf<Op>>;

  explicit Rows(Op op) {
    for (auto& row : states_) {
      for (int run = 0; run < margin; ++run) {
        row[run] = op.identity();
      }
    }
  }

  StateOf<Op>& at(int row, int run) { return states_[row][margin + run]; }

  /// One step of the scan by doubling. It covers all rows, so that its loads come long after their stores.
  template <int Distance>
  HWY_INLINE void spread_to(Rows& next, Op op) {
    for (int row = 0; row < Tile::rows; ++row) {
      for (int run = 0; run < Tile::runs; ++run) {
        next.at(row, run) = op.combine(at(row, run - Distance), at(row, run));
      }
    }
  }

 private:
  static constexpr int margin = Tile::runs / 2;

  HWY_ALIGN StateOf<Op> states_[Tile::rows][margin + Tile::runs];
};

template <class Op>
HWY_NOINLINE StateOf<Op> scan_rows(Op op, Rows<Op>& HWY_RESTRICT totals, RunStarts<Op>& HWY_RESTRICT starts) {
  using Tile = ScanTile<ResultOf<Op>>;
  Rows<Op> scanned(op);
  totals.template spread_to<1>(scanned, op);
  scanned.template spread_to<2>(totals, op);
  totals.template spread_to<4>(scanned, op);
  scanned.template spread_to<8>(totals, op);
  totals.template spread_to<16>(scanned, op);
  StateOf<Op> earlier_rows = op.identity();
  for (int row = 0; row < Tile::rows; ++row) {
    for (int run = 0; run < Tile::runs; ++run) {
      starts.states[row * Tile::runs + run] = op.combine(earlier_rows, scanned.at(row, run - 1));
    }
    earlier_rows = op.combine(earlier_rows, scanned.at(row, Tile::runs - 1));
  }
  return earlier_rows;
}

template <class Value, class Op>
StateOf<Op> measure(Scan<Value, Op> scan, const Value* values, RunStarts<Op>& starts) {
  using Tile = ScanTile<ResultOf<Op>>;
  Rows<Op> totals(scan.op);
  for (int row = 0; row < Tile::rows; ++row) {
    for (int run = 0; run < Tile::runs; ++run) {
      totals.at(row, run) = scan.run_total(values + row * Tile::row_size + run * Tile::run_size);
    }
  }
  return scan_rows(scan.op, totals, starts);
}

/// With `Exclusive` a constant, the loop has no branch.
template <bool Exclusive, class Value, class Op>
HWY_INLINE void finish_runs(Op op, const Value* HWY_RESTRICT values, const RunStarts<Op>& HWY_RESTRICT starts,
                            StateOf<Op> before_part, ResultOf<Op>* HWY_RESTRICT results) {
  using Tile = ScanTile<ResultOf<Op>>;
  const Scan<Value, Op> scan{.op = op, .exclusive = Exclusive};
  for (int run = 0; run < Tile::rows * Tile::runs; ++run) {
    const int first = run * Tile::run_size;
    scan.finish_run(op.combine(before_part, starts.states[run]), values + first, results + first);
  }
}

template <class Value, class Op>
void finish(Scan<Value, Op> scan, const Value* HWY_RESTRICT values, const RunStarts<Op>& HWY_RESTRICT starts,
            StateOf<Op> before_part, ResultOf<Op>* HWY_RESTRICT results) {
  if (scan.exclusive) {
    finish_runs<true>(scan.op, values, starts, before_part, results);
  } else {
    finish_runs<false>(scan.op, values, starts, before_part, results);
  }
}

auto all_part_passes() {
#define HEADRACE_PASSES(Value, Op) PartPasses<Value, Op>{&measure<Value, Op>, &finish<Value, Op>},
  return std::tuple{HEADRACE_FOR_EACH_SCAN(HEADRACE_PASSES)};
}

}  // namespace
}  // namespace headrace::primitives::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::primitives {

HWY_EXPORT(all_part_passes);

template <class Value, class Op>
PartPasses<Value, Op> part_passes() {
  return std::get<PartPasses<Value, Op>>(HWY_DYNAMIC_DISPATCH(all_part_passes)());
}

#define HEADRACE_INSTANTIATE(Value, Op) template PartPasses<Value, Op> part_passes();
HEADRACE_FOR_EACH_SCAN(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
#endif
