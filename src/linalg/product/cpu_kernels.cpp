// A slice's lanes are a vector's lanes. Four vectors go through the slots side by side, and x is loaded where
// a slot is a diagonal, and gathered elsewhere.
#include "linalg/product/cpu_kernels.hpp"

#include <algorithm>
#include <array>
#include <utility>

// Vectors are kept in arrays here, which those of no fixed size cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/product/cpu_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::linalg::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Real T>
using Tag = hn::CappedTag<T, lane_step>;
template <Real T>
constexpr int vector_lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
template <Real T>
using WordTag = hn::Rebind<Index, Tag<T>>;

/// How far ahead the matrix is asked for. The hardware alone keeps too few lines in flight for one thread.
constexpr int bytes_ahead = 2048;

HWY_INLINE void ask_ahead(const void* place, int bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes));
}

/// A gather instruction is slower than loading each element: on AMD's processors always, and on many of
/// Intel's since the microcode against Downfall.
constexpr bool gathers_by_element = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

/// `column_of(lane)` and `all_columns()` give the same indices.
template <Real T, class One, class All>
HWY_INLINE auto gather(const T* x, const One& column_of, const All& all_columns) {
  if constexpr (gathers_by_element) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) HWY_ATTR {
      return hn::Vec<Tag<T>>{{x[column_of(Lane)]...}};
    }(std::make_integer_sequence<int, vector_lanes<T>>());
  } else if constexpr (sizeof(T) == sizeof(Index)) {
    return hn::GatherIndex(Tag<T>(), x, all_columns());
  } else {
    return hn::GatherIndex(Tag<T>(), x, hn::PromoteTo(hn::RebindToSigned<Tag<T>>(), all_columns()));
  }
}

/// What a slice's pass needs, in registers.
template <Real T>
struct Pass {
  const Index* words;
  const T* values;
  const T* x;
  Index first_block_row;
  const Index* block_rows;  ///< Of each lane, from the first.
  int width;
  int lanes;
  int block;
  int ahead;  ///< In bytes of values, and negative if the slices are taken backward.
};

/// The elements of x for a vector's lanes in one slot, from the first column of each block.
template <Coding How, Real T>
HWY_INLINE auto gather_slot(const Pass<T>& pass, const T* x, int block, int slot, int lane) {
  const WordTag<T> tag;
  const auto gather_from = [&](const T* origin, const auto* steps) HWY_ATTR {
    return gather(
        origin, [&](int within) { return std::int64_t{steps[within]} * block; },
        [&]() HWY_ATTR {
          if constexpr (How == Coding::narrow) {
            return hn::Mul(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint16_t, WordTag<T>>(), steps)),
                           hn::Set(tag, block));
          } else {
            return hn::Mul(hn::LoadU(tag, steps), hn::Set(tag, block));
          }
        });
  };
  if constexpr (How == Coding::wide) {
    return gather_from(x, pass.words + slot * pass.lanes + lane);
  } else if constexpr (How == Coding::narrow) {
    const auto* const halves = reinterpret_cast<const std::uint16_t*>(pass.words + pass.width);
    return gather_from(x + std::int64_t{pass.words[slot]} * block, halves + slot * pass.lanes + lane);
  } else {
    return gather_from(x + std::int64_t{pass.first_block_row + pass.words[slot]} * block,
                       pass.block_rows + lane);
  }
}

enum class Values : std::uint8_t { ones, single, triples, blocks };

template <Coding How, Values Kind, int Vectors, Real T>
HWY_INLINE void sum_vectors(const Pass<T>& pass, int first_lane, T* results) {
  const Tag<T> tag;
  constexpr int step = vector_lanes<T>;
  const int block = Kind == Values::blocks ? pass.block : Kind == Values::triples ? 3 : 1;
  hn::Vec<Tag<T>> sums[Vectors];
  for (auto& sum : sums) {
    sum = hn::Zero(tag);
  }
  for (int slot = 0; slot < pass.width; ++slot) {
    if constexpr (How != Coding::diagonals) {
      const Index* const words =
          pass.words + (slot * pass.lanes + first_lane) / (How == Coding::narrow ? 2 : 1);
      ask_ahead(words, pass.ahead / 2);
      if constexpr (How == Coding::wide && Vectors * step > 16) {
        ask_ahead(words + 16, pass.ahead / 2);
      }
    }
#pragma GCC unroll 4
    for (int vector = 0; vector < Vectors; ++vector) {
      const int lane = first_lane + vector * step;
      for (int within = 0; within < block; ++within) {
        const auto elements = How == Coding::diagonals && Kind == Values::single
                                  ? hn::LoadU(tag, pass.x + (pass.first_block_row + pass.words[slot] + lane))
                                  : gather_slot<How>(pass, pass.x + within, block, slot, lane);
        if constexpr (Kind == Values::ones) {
          sums[vector] = hn::Add(sums[vector], elements);
        } else {
          const T* const place = pass.values + (Offset{slot} * block + within) * pass.lanes + lane;
          if (vector * step * sizeof(T) % 64 == 0) {
            ask_ahead(place, pass.ahead);
          }
          const auto values = hn::LoadU(tag, place);
          sums[vector] =
              hn::MulAdd(values, hn::IfThenZeroElse(hn::Eq(values, hn::Zero(tag)), elements), sums[vector]);
        }
      }
    }
  }
  for (int vector = 0; vector < Vectors; ++vector) {
    hn::StoreU(sums[vector], tag, results + first_lane + vector * step);
  }
}

template <Coding How, Values Kind, Real T>
HWY_INLINE void sum_lanes(const Pass<T>& pass, const Slice& slice, T* results) {
  constexpr int step = vector_lanes<T>;
  const int used = slice.rows() << slice.shift();
  int lane = 0;
  for (; Kind != Values::blocks && lane + 4 * step <= pass.lanes; lane += 4 * step) {
    sum_vectors<How, Kind, 4>(pass, lane, results);
  }
  for (; lane < used; lane += step) {
    sum_vectors<How, Kind, 1>(pass, lane, results);
  }
}

template <Values Kind, Real T>
HWY_INLINE void sum_coded_lanes(const Pass<T>& pass, const Slice& slice, T* results) {
  if (slice.coding() == Coding::diagonals) {
    sum_lanes<Coding::diagonals, Kind>(pass, slice, results);
  } else if (slice.coding() == Coding::narrow) {
    sum_lanes<Coding::narrow, Kind>(pass, slice, results);
  } else {
    sum_lanes<Coding::wide, Kind>(pass, slice, results);
  }
}

/// Each row's product with x. `results` has room for all lanes.
template <Real T>
HWY_NOINLINE void row_sums(const SlicedView<T>& matrix, const Slice& slice, const T* x, T* results,
                           int ahead) {
  std::array<Index, slice_lanes> block_rows;
  const Pass<T> pass{matrix.words + slice.first_word(),
                     matrix.values == nullptr ? nullptr : matrix.values + slice.first_value(matrix.block),
                     x,
                     matrix.block == 1 ? slice.first : slice.first / matrix.block,
                     block_rows.data(),
                     slice.width(),
                     slice.lanes(),
                     matrix.block,
                     ahead};
  if (matrix.values == nullptr) {
    sum_lanes<Coding::wide, Values::ones>(pass, slice, results);
  } else if (matrix.block == 1) {
    sum_coded_lanes<Values::single>(pass, slice, results);
  } else {
    Index block_row = 0;
    for (int lane = 0, within = slice.first % matrix.block; lane < slice_lanes; ++lane) {
      block_rows[lane] = block_row;
      within = within + 1 == matrix.block ? 0 : within + 1;
      block_row += within == 0 ? 1 : 0;
    }
    matrix.block == 3 ? sum_coded_lanes<Values::triples>(pass, slice, results)
                      : sum_coded_lanes<Values::blocks>(pass, slice, results);
  }
  for (int row = 0; row < slice.rows() && slice.shift() > 0; ++row) {
    T sum = 0;
    for (int lane = row << slice.shift(); lane < (row + 1) << slice.shift(); ++lane) {
      sum += results[lane];
    }
    results[row] = sum;
  }
}

template <Real T>
HWY_INLINE Dots dots_of(const T* results, const T* with, int rows) {
  const hn::CappedTag<double, lane_step> tag;
  const auto load = [&](const T* place) HWY_ATTR {
    if constexpr (std::is_same_v<T, double>) {
      return hn::LoadU(tag, place);
    } else {
      return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), place));
    }
  };
  auto products = hn::Zero(tag);
  auto squares = hn::Zero(tag);
  int row = 0;
  for (constexpr int step = vector_lanes<double>; row + step <= rows; row += step) {
    products = hn::MulAdd(load(results + row), load(with + row), products);
    squares = hn::MulAdd(load(results + row), load(results + row), squares);
  }
  Dots dots{hn::GetLane(hn::SumOfLanes(tag, products)), hn::GetLane(hn::SumOfLanes(tag, squares))};
  for (; row < rows; ++row) {
    dots.with += double{results[row]} * with[row];
    dots.square += double{results[row]} * results[row];
  }
  return dots;
}

template <Real T>
void multiply_slices(const SlicedView<T>& matrix, std::int64_t begin, std::int64_t end, const T* x, T* y,
                     DotsWanted<T> dots) {
  alignas(64) std::array<T, slice_lanes> sums{};
  alignas(64) std::array<T, slice_lanes> with{};
  for (std::int64_t number = begin; number < end; ++number) {
    const Slice slice = matrix.table[number];
    const int rows = slice.rows();
    const bool direct = matrix.order == nullptr && rows == slice_lanes;
    T* const results = direct ? y + slice.first : sums.data();
    row_sums(matrix, slice, x, results, bytes_ahead);
    for (int place = 0; place < rows && !direct; ++place) {
      const Index row = matrix.order == nullptr ? slice.first + place : matrix.order[slice.first + place];
      y[row] = sums[place];
      with[place] = dots.with == nullptr ? 0 : dots.with[row];
    }
    if (dots.with != nullptr) {
      dots.parts[number] = dots_of(results, direct ? dots.with + slice.first : with.data(), rows);
    }
  }
}

template <Real T>
void solve_slices(const Substitution<T>& step, std::int64_t begin, std::int64_t end, bool upper) {
  alignas(64) std::array<T, slice_lanes> sums{};
  for (std::int64_t turn = begin; turn < end; ++turn) {
    const std::int64_t number = upper ? begin + end - 1 - turn : turn;
    const Slice slice = step.strict.table[number];
    const int rows = slice.rows();
    T* HWY_RESTRICT const x = step.x + slice.first;
    const T* HWY_RESTRICT const b = step.b + slice.first;
    const T* const third = step.scales != nullptr      ? step.scales
                           : step.dots.with != nullptr ? step.dots.with
                                                       : step.b;
    for (int row = 0; row < rows; row += 64 / sizeof(T)) {
      for (const T* const vector : {static_cast<const T*>(x), b, third + slice.first}) {
        ask_ahead(vector + row, (upper ? -bytes_ahead : bytes_ahead) / 2);
      }
    }
    // Backward, the distance must also clear the slice itself.
    const Offset own = Offset{slice.width()} * slice.lanes() * step.strict.block * Offset{sizeof(T)};
    row_sums<T>(
        step.strict, slice, step.x, sums.data(),
        upper ? -bytes_ahead - static_cast<int>(std::min<Offset>(own, 8 * bytes_ahead)) : bytes_ahead);
    if (step.scales == nullptr) {
      for (int row = 0; row < rows; ++row) {
        x[row] = b[row] - sums[row];
      }
    } else if (step.strict.block == 1) {
      for (int row = 0; row < rows; ++row) {
        x[row] = step.scales[slice.first + row] * b[row] - sums[row];
      }
    } else {
      for (int row = 0; row < rows; ++row) {
        x[row] = step.start_of(slice.first + row, step.strict.block) - sums[row];
      }
    }
    if (step.dots.with != nullptr) {
      step.dots.parts[number] = dots_of<T>(x, step.dots.with + slice.first, rows);
    }
  }
}

template <bool Ones, Real T>
HWY_INLINE T sum_entries(const BalancedView<T>& matrix, Offset entry, Offset end, const T* x) {
  constexpr int step = vector_lanes<T>;
  const Index* const indices = matrix.pattern.indices.data();
  T sum = 0;
  if (end - entry >= 4 * step) {
    const Tag<T> tag;
    auto sums = hn::Zero(tag);
    for (; entry + step <= end; entry += step) {
      const auto elements = gather(
          x, [&](int lane) { return indices[entry + lane]; },
          [&]() HWY_ATTR { return hn::LoadU(WordTag<T>(), indices + entry); });
      sums =
          Ones ? hn::Add(sums, elements) : hn::MulAdd(hn::LoadU(tag, matrix.values + entry), elements, sums);
    }
    sum = hn::GetLane(hn::SumOfLanes(tag, sums));
  }
  for (; entry < end; ++entry) {
    sum += Ones ? x[indices[entry]] : matrix.values[entry] * x[indices[entry]];
  }
  return sum;
}

template <bool Ones, Real T>
void multiply_tile(const BalancedView<T>& matrix, std::int64_t tile, const T* x, T* y) {
  const Index end_row = matrix.first_rows[tile + 1];
  Offset entry = tile * cpu_tile_items - matrix.first_rows[tile];
  for (Index row = matrix.first_rows[tile]; row < end_row; ++row) {
    const Offset end = matrix.pattern.offsets[row + 1];
    y[matrix.rows(row)] = sum_entries<Ones>(matrix, entry, end, x);
    entry = end;
  }
  const Offset end = std::min((tile + 1) * cpu_tile_items - end_row, matrix.pattern.entries());
  matrix.carries[tile] = sum_entries<Ones>(matrix, entry, end, x);
}

template <Real T>
void multiply_tiles(const BalancedView<T>& matrix, std::int64_t begin, std::int64_t end, const T* x, T* y) {
  for (std::int64_t tile = begin; tile < end; ++tile) {
    matrix.values == nullptr ? multiply_tile<true>(matrix, tile, x, y)
                             : multiply_tile<false>(matrix, tile, x, y);
  }
}

SparseKernels<float> float_kernels() {
  return {multiply_slices<float>, solve_slices<float>, multiply_tiles<float>};
}

SparseKernels<double> double_kernels() {
  return {multiply_slices<double>, solve_slices<double>, multiply_tiles<double>};
}

}  // namespace
}  // namespace headrace::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::linalg {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

template <Real T>
SparseKernels<T> sparse_kernels() {
  if constexpr (std::is_same_v<T, float>) {
    return HWY_DYNAMIC_DISPATCH(float_kernels)();
  } else {
    return HWY_DYNAMIC_DISPATCH(double_kernels)();
  }
}

template SparseKernels<float> sparse_kernels();
template SparseKernels<double> sparse_kernels();

}  // namespace headrace::linalg
#endif
