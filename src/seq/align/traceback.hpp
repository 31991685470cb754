// The path in linear memory. A sweep has saved some rows. From the end upwards, the slab between the path's
// known point and the saved row above it is swept again, which saves rows closer together, and so on down to
// leaves. The known point and its score prune these sweeps hard, so that all levels together usually cost a
// few percent of the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "headrace/core/context.hpp"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {

struct Path {
  std::int64_t first_row = 0;
  std::int64_t first_column = 0;
  Cigar cigar;
};

/// The part of a row that paths to the goal can use. The row must not start right of the goal.
Border useful_part(const Rules& rules, const Border& row, const Goal& goal);

/// Rows that other ranks hold: the multiples of `spacing`, or none if that is 0.
struct DistantRows {
  std::int64_t spacing = 0;
  std::function<Border(std::size_t index, const Goal& goal)> useful_part{};
};

/// `result` is that of a sweep from row 0, with the alignment's end in it.
Path trace_back(Context& context, const Problem& problem, const Tuning& tuning, Sweeper& sweeper,
                const SweepResult& result, const DistantRows& distant);

}  // namespace headrace::seq::pairwise
