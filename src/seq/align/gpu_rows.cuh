// The host's side of the rows that a sweep's strips share: it writes the first, and reads where each ended.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/portable.hpp"
#include "seq/align/gpu_link.cuh"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {

struct SharedRows {
  int chunks;  ///< That a strip can write.
  std::int64_t row_length;
  Buffer<TaggedCell> rows;
  Buffer<Link> links;

  /// Each block's row holds its top row, as if a strip had written it.
  SharedRows(GpuExecutor& gpu, const Rules& rules, const Sweep& sweep, const StripPlan& plan)
      : chunks(narrow<int>((sweep.region.rightmost - sweep.top.first) / chunk_columns + 1, "a row's chunks")),
        // The top of a strip's last tile lies further right, and it reads ahead.
        row_length((std::int64_t{chunks} + 4) * chunk_columns),
        rows(gpu, sweep.blocks.count * row_length),
        links(gpu, sweep.blocks.count * (plan.strips + 1)) {
    rows.fill_bytes(0);
    links.fill_bytes(0);
    if (sweep.blocks.count == 1) {
      upload_top(rules, sweep.top);
    } else {
      write_free_tops(gpu, rules, sweep.top.first, sweep.blocks, plan.strips + 1);
    }
  }

  void upload_top(const Rules& rules, const Border& top) {
    std::vector<TaggedCell> cells(round_up(top.cells.size() + 1, std::size_t{chunk_columns}));
    for (std::int64_t offset = 0; offset < std::ssize(cells); ++offset) {
      cells[offset] = TaggedCell::of(top.at(rules, top.first + offset), TaggedCell::tag_of(0));
    }
    rows.upload(view_of(std::as_const(cells)));
    const Link link{.opening = Link::opening_at(0, top.cells.front().score()),
                    .end = std::ssize(cells) / chunk_columns,
                    .panels_done = 0};
    links.upload({&link, 1});
  }

  void write_free_tops(GpuExecutor& gpu, const Rules& rules, std::int64_t origin, const ColumnBlocks& blocks,
                       std::int64_t block_links) {
    const std::int64_t length = std::int64_t{chunks} * chunk_columns;
    kernel::for_each(gpu, blocks.count * length,
                     [rules, origin, blocks, block_links, length, cells = rows.view(), firsts = links.view(),
                      stride = row_length] HEADRACE_KERNEL(std::int64_t index) {
                       const std::int64_t block = index / length;
                       const std::int64_t offset = index % length;
                       const std::int64_t zero = rules.tilt(0, origin + block * blocks.step + offset);
                       cells[block * stride + offset] =
                           TaggedCell::of(BorderCell::of(zero, zero - rules.gap_open), TaggedCell::tag_of(0));
                       if (offset == 0) {
                         firsts[block * block_links] = {.opening = Link::opening_at(0, zero),
                                                        .end = length / chunk_columns,
                                                        .panels_done = 0};
                       }
                     });
  }

  /// Counts the cells of a finished sweep, and notes what its saved rows hold.
  void read_extents(const Sweep& sweep, const StripPlan& plan, SweepResult& result) const {
    const Goal& goal = sweep.region.goal;
    const std::vector<Link> all = links.download();
    for (std::int64_t block = 0; block < sweep.blocks.count; ++block) {
      const std::int64_t origin = sweep.top.first + block * sweep.blocks.step;
      const Link* const below = &all[block * (plan.strips + 1) + 1];
      for (std::int64_t strip = 0; strip < plan.strips && below[strip].opening != Link::nothing; ++strip) {
        const std::int64_t first =
            origin + std::int64_t{Link::first_chunk(below[strip].opening)} * chunk_columns;
        const std::int64_t end = std::min(origin + below[strip].end * chunk_columns, goal.column + 1);
        result.cells +=
            std::min(plan.strip_rows, sweep.bottom_row() - plan.top_of(strip)) * (end - first - 1);
        if (const std::int64_t saved = plan.saved_index(strip); saved >= 0) {
          result.saved.extents[saved].first = first;
          result.saved.extents[saved].end = end;
        }
      }
    }
  }
};

}  // namespace headrace::seq::pairwise
