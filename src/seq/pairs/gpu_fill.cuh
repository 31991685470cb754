// The GPU's kernel. A warp takes a squad of tasks of about one size, and gives each a team of 1 to 32
// threads: one thread for a short read, and the whole warp for some kilobases.
//
//     thread 0   [#########]
//     thread 1      [#########]
//     thread 0         [#########]
//     thread 1            [######]
//
// A thread keeps a column of 16 rows in registers and moves to the right, a step behind the thread above it,
// whose last row it gets by a shuffle. When the team has crossed the band, it starts a new pass further down,
// from the row that its last thread left in memory.
//
// Only a cell's low byte is stored for the walk, so a warp's step writes 512 consecutive bytes. Then the
// first thread of each team walks back, and appends its runs to one list.
#pragma once

#include "seq/pairs/gpu_column.cuh"
#include "seq/pairs/walk.hpp"

namespace headrace::seq::pairs {

using GpuStaircase = Staircase<gpu_strip_rows>;

struct Squad {
  std::int64_t scratch = 0;  ///< Where its part starts. First come the teams' rows, then the cells.
  int first_task = 0;
  int tasks = 0;
  int team_bits = 0;
  int passes = 0;
  GpuStaircase staircase{};

  HEADRACE_HOST_DEVICE int team() const { return 1 << team_bits; }
  HEADRACE_HOST_DEVICE int teams() const { return kernel::warp_size >> team_bits; }
  HEADRACE_HOST_DEVICE int steps() const { return staircase.span(team()) + team() - 1; }
  /// Of the scratch, whose unit is a uint4. Each squad's cells start on a line of the cache.
  HEADRACE_HOST_DEVICE int row_units() const { return ((staircase.columns + 2) * teams() + 15) / 16 * 8; }
  std::int64_t units(int cell_bytes) const {
    return row_units() + std::int64_t{passes} * steps() * cell_bytes * kernel::warp_size;
  }
};

struct FillArguments {
  Rules rules;
  Operands operands;
  int cell_bytes = 0;  ///< 0 for scores only, and 4 for a scoring so steep that 1 will not do.
  const PairTable* table = nullptr;
  const std::uint8_t* codes = nullptr;
  const Task* tasks = nullptr;
  View<const Squad> squads;
  uint4* scratch = nullptr;
  Found* found = nullptr;
  std::uint32_t* run_count = nullptr;
  std::uint32_t* runs = nullptr;
};

/// One thread's share of a task.
template <bool local>
class TeamMember {
  static constexpr int rows = gpu_strip_rows;
  static constexpr int none = no_gpu_score;

 public:
  __device__ TeamMember(const FillArguments& arguments, const Squad& squad, int lane)
      : arguments_(arguments),
        rules_(arguments.rules),
        squad_(squad),
        open_(rules_.gap_open + rules_.gap_extend),
        rank_(lane & (squad.team() - 1)),
        team_(lane >> squad.team_bits),
        task_(team_ < squad.tasks ? arguments.tasks[squad.first_task + team_] : Task{}),
        staircase_{.band = squad.staircase.band, .columns = task_.columns},
        row_(reinterpret_cast<int2*>(arguments.scratch + squad.scratch) + team_),
        cells_(arguments.scratch + squad.scratch + squad.row_units() + lane) {}

  __device__ __forceinline__ void run() {
    for (int pass = 0; pass < squad_.passes; ++pass) {
      sweep(pass);
      __syncwarp();
    }
    for (int distance = 1; distance < squad_.team(); distance *= 2) {
      best_.offer({.score = __shfl_xor_sync(kernel::all_lanes, best_.score, distance),
                   .row = __shfl_xor_sync(kernel::all_lanes, best_.row, distance),
                   .column = __shfl_xor_sync(kernel::all_lanes, best_.column, distance)});
    }
    if (rank_ == 0 && team_ < squad_.tasks) {
      report();
    }
  }

  // The walk's view of the matrix.

  __device__ int shortfall(int row, int column, int most) const {
    const int strip = GpuStaircase::strip_of(row);
    if (!staircase_.covers(strip, column)) {
      return not_computed;
    }
    const int rank = strip & (squad_.team() - 1);
    const int step = column - staircase_.first_column(strip - rank) + rank;
    const uint4* const cells = cells_at(strip >> squad_.team_bits, step) + rank;
    const int index = (row - 1) % rows;
    if (arguments_.cell_bytes == 1) {
      return (most - open_ - reinterpret_cast<const std::uint8_t*>(cells)[index]) & 0xff;
    }
    return most - open_ - reinterpret_cast<const int*>(cells + index / 4 * kernel::warp_size)[index % 4];
  }

  __device__ int query(int row) const { return arguments_.codes[task_.query + row - 1]; }
  __device__ int target(int column) const { return arguments_.codes[task_.target + column - 1]; }

  __device__ int equal_letters(int row, int column) const {
    return __clzll(static_cast<long long>(codes_before(task_.query + row) ^
                                          codes_before(task_.target + column))) /
           8;
  }

  /// The team's row has served, and has room: no more than every other run is an insertion.
  __device__ void add_run(int index, std::uint32_t run) const { run_at(index) = static_cast<int>(run); }

 private:
  __device__ uint4* cells_at(int pass, int step) const {
    return cells_ + (std::int64_t{pass} * squad_.steps() + step) * arguments_.cell_bytes * kernel::warp_size;
  }

  __device__ int& run_at(int index) const {
    return reinterpret_cast<int*>(row_ + index / 2 * squad_.teams())[index % 2];
  }

  /// The eight codes before this one.
  __device__ std::uint64_t codes_before(int end) const {
    const auto* const words = reinterpret_cast<const std::uint64_t*>(arguments_.codes) + (end - 1) / 8;
    const int beyond = 8 * (-end & 7);
    return words[0] << beyond | words[-1] >> 1 >> (63 - beyond);
  }

  /// What a team's first thread gets from the pass before.
  __device__ Above load_above(int strip, int column) const {
    if (strip == 0) {
      return {rules_.edge_score(0, column) - open_, none};
    }
    if (column > staircase_.last_column(strip - 1)) {
      return {};
    }
    const int2 cell = row_[column * squad_.teams()];
    return {cell.x, cell.y};
  }

  __device__ __forceinline__ void start_strip(int strip, int first) {
    const int top = strip * rows;
    uint4 codes{};
    if (top < task_.rows) {
      codes = *reinterpret_cast<const uint4*>(arguments_.codes + task_.query + top);
    }
    const unsigned words[] = {codes.x, codes.y, codes.z, codes.w};
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const int code = top + r < task_.rows ? words[r / 4] >> (8 * (r % 4)) & 0xff : PairTable::query_padding;
      column_.start_row(r, code, first == 1 ? rules_.edge_score(top + r + 1, 0) - open_ : none);
    }
  }

  __device__ __forceinline__ void sweep(int pass) {
    const int strip = (pass << squad_.team_bits) + rank_;
    const int first = staircase_.first_column(strip);
    const int last = strip * rows < task_.rows ? staircase_.last_column(strip) : 0;
    const int last_row = task_.rows - 1 - strip * rows;
    const int start = staircase_.first_column(strip - rank_) - rank_;
    const int steps = squad_.staircase.last_column(strip - rank_ + squad_.team() - 1) -
                      staircase_.first_column(strip - rank_) + squad_.team();
    const bool leads = rank_ == 0 && first <= last;
    const bool trails = rank_ == squad_.team() - 1;
    const auto* const target = reinterpret_cast<const unsigned*>(arguments_.codes + task_.target);
    start_strip(strip, first);

    int corner = leads && first > 1 ? load_above(strip, first - 1).opened : none;
    Above next = leads ? load_above(strip, first) : Above{};
    Above below;
    unsigned letters = first <= last ? target[(first - 1) / 4] >> (8 * ((first - 1) % 4)) : 0;
    int best_key = -open_ * rows + rows - 1;
    int best_column = 0;
    uint4* cells = cells_at(pass, 0);
    for (int column = start; column < start + steps; ++column) {
      Above above = next;
      if (squad_.team_bits > 0) {
        const Above passed{__shfl_up_sync(kernel::all_lanes, below.opened, 1),
                           __shfl_up_sync(kernel::all_lanes, below.insertion, 1)};
        above = rank_ == 0 ? next : passed;
      }
      below = {};
      if (first <= column && column <= last) {
        const int letter = letters & 0xff;
        // Both loads are for the next step.
        letters = column % 4 == 0 ? target[column / 4] : letters >> 8;
        if (leads) {
          next = load_above(strip, column + 1);
        }
        below =
            column_.advance<local>(arguments_.operands, letter,
                                   column == 1 ? rules_.edge_score(strip * rows, 0) - open_ : corner, above);
        store(cells);
        if (trails) {
          row_[column * squad_.teams()] = make_int2(below.opened, below.insertion);
        }
        if constexpr (local) {
          const int key = column_.highest_key();
          best_column = key > (best_key | (rows - 1)) ? column : best_column;
          best_key = best_column == column ? key : best_key;
        } else if (last_row < rows && (rules_.free.target_end || column == task_.columns)) {
          best_.offer({.score = column_.opened_at(last_row) + open_, .row = task_.rows, .column = column});
        }
      }
      corner = above.opened;
      cells += arguments_.cell_bytes * kernel::warp_size;
    }
    if (local && best_column > 0) {
      best_.offer({.score = (best_key >> 4) + open_,
                   .row = strip * rows + rows - (best_key & (rows - 1)),
                   .column = best_column});
    } else if (!local && rules_.free.query_end && first <= last && last == task_.columns) {
      offer_last_column(strip);
    }
  }

  __device__ __forceinline__ void store(uint4* cells) const {
    if (arguments_.cell_bytes == 1) {
      *cells = column_.low_bytes();
    } else if (arguments_.cell_bytes > 1) {
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        reinterpret_cast<int*>(cells + r / 4 * kernel::warp_size)[r % 4] = column_.opened[r];
      }
    }
  }

  __device__ __forceinline__ void offer_last_column(int strip) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (const int row = strip * rows + r + 1; row < task_.rows) {
        best_.offer({.score = column_.opened[r] + open_, .row = row, .column = task_.columns});
      }
    }
  }

  __device__ __forceinline__ void report() {
    Found found = conclude(rules_, *arguments_.table, task_, best_, *this);
    found.first_run = atomicAdd(arguments_.run_count, found.runs);
    for (int index = 0; index < static_cast<int>(found.runs); ++index) {
      arguments_.runs[found.first_run + index] = run_at(index);
    }
    arguments_.found[squad_.first_task + team_] = found;
  }

  const FillArguments& arguments_;
  const Rules& rules_;
  const Squad squad_;
  const int open_;  // The cost of a gap's first letter.
  const int rank_;
  const int team_;
  const Task task_;
  const GpuStaircase staircase_;
  int2* const row_;
  uint4* const cells_;
  End best_;
  Column column_{};
};

inline constexpr int fill_threads = 64;

template <bool local>
__global__ void __launch_bounds__(fill_threads, 8) fill_and_walk(const FillArguments arguments) {
  SharedScores::load(*arguments.table, arguments.operands);
  const std::int64_t warp = (std::int64_t{blockIdx.x} * fill_threads + threadIdx.x) / kernel::warp_size;
  if (warp < arguments.squads.size()) {
    TeamMember<local>(arguments, arguments.squads[warp], static_cast<int>(threadIdx.x) % kernel::warp_size)
        .run();
  }
}

}  // namespace headrace::seq::pairs
