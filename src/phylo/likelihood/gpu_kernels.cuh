// Two kernels for each width, which take all tasks of a batch.
//
// make_tables: a warp has one branch in one category, or for 20 states the whole block has.
//
// walk: a warp takes one category of a tile of patterns through all steps of a task, with a pattern or two to
// a lane. The last step's message stays in registers. The warps of a block have the categories of a tile, or
// of several tiles where there are few, and meet only at the end, to add them. A thread reads no message but
// those that it wrote or that an earlier kernel did, so the walk has no barrier.
//
// A message lies by category, group of four states and pattern, so that a warp's loads are wide and adjacent.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "headrace/kernel/cuda.cuh"
#include "phylo/likelihood/engine.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::phylo::gpu {

using kernel::all_lanes;
using kernel::warp_size;

inline constexpr int block_warps = 4;
inline constexpr int block_threads = block_warps * warp_size;

template <class Real>
struct alignas(16) Four {
  Real of[4];
};

template <class Real, int Width>
inline constexpr int patterns_for_lane = sizeof(Real) == 4 || Width == 4 ? 2 : 1;

/// How many of a block's warps share the categories of one tile.
HEADRACE_HOST_DEVICE constexpr int warps_for_tile(int categories) {
  return categories <= 2 ? categories : block_warps;
}

/// A task with its part's data. Padding has the code 0 and no weight.
template <class Real>
struct alignas(16) Job {
  const std::uint8_t* codes;  ///< By taxon and pattern.
  const StateSet* code_sets;
  const double* weights;
  const StateSet* constant_states;
  Real* tables;  ///< By table, category, row and state. A tip's row is a code.
  Four<Real>* messages;
  std::int32_t* exponents;
  const double* model;
  double* model_home;  ///< Where a new model is to be kept, or null.
  const Branch* branches;
  const Step* steps;
  std::int32_t branch_count;
  std::int32_t step_count;
  std::int32_t taxa;
  std::int32_t patterns;  ///< With the padding.
  std::int32_t categories;
  std::int32_t code_count;
  std::int32_t table_rows;
  std::int32_t parity;
  bool unobservable;
};

/// Jobs with the blocks that each has: up to `ends[job]`.
template <class Real>
struct Jobs {
  const Job<Real>* jobs;
  const std::int32_t* ends;
  int count;

  /// The calling block's job. `block` becomes its number among that job's.
  __device__ Job<Real> find(int& block) const {
    block = static_cast<int>(blockIdx.x);
    int before = 0;
    for (int first = 0; first < count; first += warp_size) {
      const int job = first + static_cast<int>(threadIdx.x) % warp_size;
      before += __popc(__ballot_sync(all_lanes, job < count && ends[job] <= block));
    }
    block -= before == 0 ? 0 : ends[before - 1];
    return jobs[before];
  }
};

template <class Real, int Width>
__device__ Real* table_of(const Job<Real>& job, int table, int category) {
  return job.tables +
         (std::int64_t{table ^ job.parity} * job.categories + category) * (job.table_rows * Width);
}

template <int Width>
inline constexpr int tables_for_block = Width > 8 ? 1 : block_warps;

/// The decays, the two factors of a matrix, and the matrix.
template <int Width>
inline constexpr int table_workspace = Width + 3 * Width * Width;

template <int Width>
inline constexpr std::size_t table_shared_bytes =
    sizeof(double) * tables_for_block<Width> * table_workspace<Width>;

template <class Real, int Width>
__global__ void __launch_bounds__(block_threads) make_tables(Jobs<Real> jobs) {
  constexpr int team_size = block_threads / tables_for_block<Width>;
  const auto meet = [] { team_size == warp_size ? __syncwarp() : __syncthreads(); };
  int block = 0;
  const Job<Real> job = jobs.find(block);
  const int team = static_cast<int>(threadIdx.x) / team_size;
  const int member = static_cast<int>(threadIdx.x) % team_size;
  const int unit = block * tables_for_block<Width> + team;
  const ModelLayout layout{Width, job.categories};
  if (unit == 0 && job.model_home != nullptr) {
    for (int index = member; index < layout.size(); index += team_size) {
      job.model_home[index] = job.model[index];
    }
  }
  if (unit >= job.branch_count * job.categories) {
    return;
  }
  const Branch branch = job.branches[unit / job.categories];
  const int category = unit % job.categories;
  double* const decays = kernel::shared_memory<double>() + team * table_workspace<Width>;
  double* const left = decays + Width;
  double* const right = left + Width * Width;
  double* const changes = right + Width * Width;
#pragma unroll
  for (int entry = member; entry < 2 * Width * Width; entry += team_size) {
    left[entry] = job.model[layout.left() + entry];
  }
  if (member < Width) {
    decays[member] = expm1(job.model[layout.eigenvalues() + member] *
                           (job.model[layout.rates() + category] * branch.length));
  }
  meet();
  Real* const table = table_of<Real, Width>(job, branch.table, category);
  const bool is_tip = branch.table < 2 * job.taxa;
  for (int entry = member; entry < Width * Width; entry += team_size) {
    const int from = entry / Width;
    const int to = entry % Width;
    double change = 0;
#pragma unroll
    for (int index = 0; index < Width; ++index) {
      change += left[from * Width + index] * decays[index] * right[index * Width + to];
    }
    // Rounding must make no probability negative.
    changes[entry] = fmax(change, from == to ? -1.0 : 0.0);
    if (!is_tip) {
      table[entry] = static_cast<Real>(changes[entry]);
    }
  }
  meet();
  for (int entry = member; is_tip && entry < job.code_count * Width; entry += team_size) {
    const int from = entry % Width;
    const StateSet allowed = job.code_sets[entry / Width];
    double chance = allowed >> from & 1;
    for (StateSet rest = allowed; rest != 0; rest &= rest - 1) {
      chance += changes[from * Width + __ffs(static_cast<int>(rest)) - 1];
    }
    table[entry] = static_cast<Real>(chance);
  }
}

/// A number with an exponent of its own.
struct Scaled {
  double value;
  std::int32_t exponent;
};

__device__ inline double times_power_of_two(double value, int exponent) {
  return exponent < -1000 ? 0 : ldexp(value, exponent);
}

__device__ inline Scaled add(Scaled first, Scaled second) {
  if (first.value <= 0 || second.value <= 0) {
    return first.value <= 0 ? second : first;
  }
  const int larger = first.exponent > second.exponent ? first.exponent : second.exponent;
  return {times_power_of_two(first.value, first.exponent - larger) +
              times_power_of_two(second.value, second.exponent - larger),
          larger};
}

/// Returns the power of two that brings a number to between 1 and 2, and adds what that takes to `exponent`.
template <class Real>
__device__ Real normaliser(Real number, std::int32_t& exponent) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  constexpr Bits bias = sizeof(Real) == 4 ? 127 : 1023;
  Bits bits = 0;
  memcpy(&bits, &number, sizeof bits);
  const Bits biased = bits >> fraction_bits & (2 * bias + 1);
  exponent += static_cast<std::int32_t>(biased - bias);
  bits = (2 * bias - biased) << fraction_bits;
  memcpy(&number, &bits, sizeof bits);
  return number;
}

/// One thread's patterns in one category.
template <class Real, int Width>
class Pruner {
 public:
  static constexpr int count = patterns_for_lane<Real, Width>;
  static constexpr int groups = Width / 4;
  /// A matrix of 20 states is read so often that it pays to bring it to shared memory.
  static constexpr bool stages_matrix = Width > 8;

  __device__ Pruner(const Job<Real>& job, int pattern, int category, Four<Real>* stage)
      : job_(job), pattern_(pattern), category_(category), stage_(stage) {}

  __device__ void walk() {
    Step step = job_.steps[0];
    bool is_carried = false;
    for (int index = 1;; ++index) {
      const bool is_last = index == job_.step_count;
      const Step next = job_.steps[is_last ? 0 : index];
      const auto* matrix = reinterpret_cast<const Four<Real>*>(
          table_of<Real, Width>(job_, step.table < 0 ? 0 : step.table, category_));
      if (step.table >= 0) {
        fetch(matrix);
      }
      if (!is_carried) {
        read<false>(step.left);
      }
      read<true>(step.right);
      if (is_last) {
        return;
      }
      rescale();
      if (step.table >= 0) {
        carry();
      }
      is_carried = next.left == step.target;
      if (!is_carried || step.target < job_.taxa - 2) {
        write(step.target);
      }
      step = next;
    }
  }

  __device__ Scaled at_root(int which) const {
    double sum = 0;
#pragma unroll
    for (int state = 0; state < Width; ++state) {
      sum += job_.model[ModelLayout::frequencies + state] * values_[which][state];
    }
    return {sum, exponents_[which]};
  }

 private:
  __device__ std::int64_t row_of(int slot) const { return std::int64_t{slot} * job_.categories + category_; }

  __device__ void fetch(const Four<Real>* matrix) {
    if constexpr (stages_matrix) {
      __syncwarp();
#pragma unroll
      for (int first = 0; first < Width * groups; first += warp_size) {
        if (const int index = first + static_cast<int>(threadIdx.x) % warp_size; index < Width * groups) {
          stage_[index] = matrix[index];
        }
      }
    } else if constexpr (Width == 4) {
#pragma unroll
      for (int row = 0; row < Width; ++row) {
        small_matrix_[row] = matrix[row];
      }
    } else {
      matrix_ = matrix;
    }
  }

  template <bool Multiplies>
  __device__ void read(int operand) {
#pragma unroll
    for (int which = 0; which < count; ++which) {
      const int pattern = pattern_ + which * warp_size;
      const Four<Real>* source = nullptr;
      std::int64_t stride = 1;
      std::int32_t exponent = 0;
      if (operand < 0) {
        const int code = job_.codes[std::int64_t{~operand / 2} * job_.patterns + pattern];
        source = reinterpret_cast<const Four<Real>*>(table_of<Real, Width>(job_, ~operand, category_)) +
                 code * groups;
      } else {
        source = job_.messages + row_of(operand) * groups * job_.patterns + pattern;
        stride = job_.patterns;
        exponent = job_.exponents[row_of(operand) * job_.patterns + pattern];
      }
#pragma unroll
      for (int group = 0; group < groups; ++group) {
        const Four<Real> four = source[group * stride];
#pragma unroll
        for (int state = 0; state < 4; ++state) {
          Real& value = values_[which][4 * group + state];
          value = Multiplies ? value * four.of[state] : four.of[state];
        }
      }
      exponents_[which] = Multiplies ? exponents_[which] + exponent : exponent;
    }
  }

  __device__ void rescale() {
#pragma unroll
    for (int which = 0; which < count; ++which) {
      Real largest = values_[which][0];
#pragma unroll
      for (int state = 1; state < Width; ++state) {
        largest = fmax(largest, values_[which][state]);
      }
      const Real factor = normaliser(largest, exponents_[which]);
#pragma unroll
      for (int state = 0; state < Width; ++state) {
        values_[which][state] *= factor;
      }
    }
  }

  __device__ void carry() {
    if constexpr (stages_matrix) {
      __syncwarp();
    }
    Real sums[count][Width] = {};
#pragma unroll
    for (int from = 0; from < Width; ++from) {
#pragma unroll
      for (int group = 0; group < groups; ++group) {
        const int index = from * groups + group;
        const Four<Real> changes =
            stages_matrix ? stage_[index] : (Width == 4 ? small_matrix_[from % 4] : matrix_[index]);
#pragma unroll
        for (int which = 0; which < count; ++which) {
#pragma unroll
          for (int state = 0; state < 4; ++state) {
            sums[which][from] += changes.of[state] * values_[which][4 * group + state];
          }
        }
      }
    }
#pragma unroll
    for (int which = 0; which < count; ++which) {
#pragma unroll
      for (int state = 0; state < Width; ++state) {
        values_[which][state] += sums[which][state];
      }
    }
  }

  __device__ void write(int slot) const {
#pragma unroll
    for (int which = 0; which < count; ++which) {
      const int pattern = pattern_ + which * warp_size;
#pragma unroll
      for (int group = 0; group < groups; ++group) {
        const Real* const four = &values_[which][4 * group];
        job_.messages[(row_of(slot) * groups + group) * job_.patterns + pattern] = {
            {four[0], four[1], four[2], four[3]}};
      }
      job_.exponents[row_of(slot) * job_.patterns + pattern] = exponents_[which];
    }
  }

  const Job<Real>& job_;
  int pattern_;
  int category_;
  Four<Real>* stage_;
  const Four<Real>* matrix_ = nullptr;
  Four<Real> small_matrix_[4] = {};
  Real values_[count][Width] = {};
  std::int32_t exponents_[count] = {};
};

/// A pattern's term of the result, from the sum over its categories.
template <class Real, int Width>
__device__ double weigh(const Job<Real>& job, int pattern, Scaled sum) {
  const double weight = job.weights[pattern];
  const double pinvar = job.model[ModelLayout::pinvar];
  double constant = 0;
  for (StateSet left = pinvar > 0 ? job.constant_states[pattern] : 0; left != 0; left &= left - 1) {
    constant += job.model[ModelLayout::frequencies + __ffs(static_cast<int>(left)) - 1];
  }
  sum.value *= (1 - pinvar) / job.categories;
  sum = add(sum, {pinvar * constant, 0});
  if (job.unobservable || weight == 0) {
    return weight * times_power_of_two(sum.value, sum.exponent);
  }
  constexpr double ln2 = 0.693147180559945309417;
  return weight * (log(fmax(sum.value, 0.0)) + sum.exponent * ln2);
}

template <class Real, int Width>
inline constexpr std::size_t stage_bytes =
    Pruner<Real, Width>::stages_matrix ? sizeof(Real) * block_warps * Width * Width : 0;

template <class Real, int Width>
inline constexpr std::size_t walk_shared_bytes =
    stage_bytes<Real, Width> + sizeof(Scaled) * block_threads * patterns_for_lane<Real, Width> +
    sizeof(double) * block_warps;

/// Each block leaves its share of its task's result in `sums`.
template <class Real, int Width>
__global__ void __launch_bounds__(block_threads) walk(Jobs<Real> jobs, double* sums) {
  constexpr int count = patterns_for_lane<Real, Width>;
  constexpr int tile_size = count * warp_size;
  int block = 0;
  const Job<Real> job = jobs.find(block);
  const int thread = static_cast<int>(threadIdx.x);
  const int warp = thread / warp_size;
  const int lane = thread % warp_size;
  const int sharing = warps_for_tile(job.categories);
  const int block_size = block_warps / sharing * tile_size;
  const int first = block * block_size;

  Scaled* const by_warp = kernel::shared_memory<Scaled>(stage_bytes<Real, Width>);
  Scaled* const own = by_warp + warp * tile_size + lane;
  for (int which = 0; which < count; ++which) {
    own[which * warp_size] = {};
  }
  const int pattern = first + warp / sharing * tile_size + lane;
  for (int category = warp % sharing; category < job.categories && pattern < job.patterns;
       category += sharing) {
    Pruner<Real, Width> pruner(job, pattern, category,
                               kernel::shared_memory<Four<Real>>() + warp * Width * Width / 4);
    pruner.walk();
#pragma unroll
    for (int which = 0; which < count; ++which) {
      own[which * warp_size] = add(own[which * warp_size], pruner.at_root(which));
    }
  }
  __syncthreads();

  double total = 0;
  for (int place = thread; place < block_size && first + place < job.patterns; place += block_threads) {
    Scaled sum{};
    for (int other = 0; other < sharing; ++other) {
      sum = add(sum, by_warp[(place / tile_size * sharing + other) * tile_size + place % tile_size]);
    }
    total += weigh<Real, Width>(job, first + place, sum);
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    total += __shfl_xor_sync(all_lanes, total, distance);
  }
  auto* const totals = reinterpret_cast<double*>(by_warp + block_warps * tile_size);
  if (lane == 0) {
    totals[warp] = total;
  }
  __syncthreads();
  if (thread == 0) {
    sums[blockIdx.x] = (totals[0] + totals[1]) + (totals[2] + totals[3]);
  }
}

}  // namespace headrace::phylo::gpu
