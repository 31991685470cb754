// A tile is a few rows by two vectors of columns, summed in 32-bit integers from pairs of 16-bit ones. That
// is exact, and on some processors twice as fast as floats. A task keeps a stretch of columns in the cache
// while its rows go by.
#include <vector>

#include "mining/screen/coarse.hpp"

#define HEADRACE_LANES_FILE "mining/screen/cpu_screen.cpp"
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

using Whole = Tag<std::int32_t>;
using Sums = hn::Vec<Whole>;

constexpr int width = lane_count<float>;
constexpr int height = width == 16 ? 8 : 4;
constexpr int task_rows = 128;

HWY_INLINE Sums add_products(Sums one, Sums other, Sums sums) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::Repartition<std::int16_t, Whole> halves;
  Sums unused = hn::Zero(Whole());
  return hn::ReorderWidenMulAccumulate(Whole(), hn::BitCast(halves, one), hn::BitCast(halves, other), sums,
                                       unused);
#else
  const auto low = [](Sums pairs) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pairs)); };
  return hn::Add(sums, hn::Add(hn::Mul(low(one), low(other)),
                               hn::Mul(hn::ShiftRight<16>(one), hn::ShiftRight<16>(other))));
#endif
}

HWY_INLINE const std::int32_t* words_at(const Coarse& coarse, int place) {
  return reinterpret_cast<const std::int32_t*>(coarse.words) +
         std::int64_t{place - place % Coarse::panel} * coarse.pairs + place % Coarse::panel;
}

/// Calls `take(member, left, right)` with the scores of each of the tile's rows.
template <class Take>
HWY_INLINE void score_tile(const Coarse& rows, int row, const Coarse& columns, int column, const Take& take) {
  const std::int32_t* const own = words_at(rows, row);
  const std::int32_t* const left = words_at(columns, column);
  const std::int32_t* const right = words_at(columns, column + width);
  std::array<Sums, 2 * height> sums;
  sums.fill(hn::Zero(Whole()));
  const std::int64_t end = std::int64_t{rows.pairs} * Coarse::panel;
#pragma GCC unroll 2
  for (std::int64_t place = 0; place < end; place += Coarse::panel) {
    const Sums one = hn::Load(Whole(), left + place);
    const Sums other = hn::Load(Whole(), right + place);
    HEADRACE_LANES_UNROLL
    for (int member = 0; member < height; ++member) {
      const Sums pair = hn::Set(Whole(), own[place + member]);
      sums[2 * member] = add_products(pair, one, sums[2 * member]);
      sums[2 * member + 1] = add_products(pair, other, sums[2 * member + 1]);
    }
  }
  HEADRACE_LANES_UNROLL
  for (int member = 0; member < height; ++member) {
    const auto score = [&](int half) -> Lanes<float> {
      const Lanes<float> product =
          Lanes<float>(hn::ConvertTo(Tag<float>(), sums[2 * member + half])) * rows.scales[row + member];
      return hn::MulAdd(product.raw, load(columns.scales + column + half * width).raw,
                        load(columns.biases + column + half * width).raw);
    };
    take(member, score(0), score(1));
  }
}

/// So many columns stay in the second cache.
int stretch_of(const Coarse& columns) {
  return std::max(32768 / columns.pairs / 32, 1) * 32;
}

class Finds {
 public:
  explicit Finds(const SieveJob& job) : job_(&job) {}

  HWY_NOINLINE void add(int row, int column, Lanes<float> left, Lanes<float> right) {
    std::array<float, 2 * width> scores;
    store(scores.data(), left);
    store(scores.data() + width, right);
    if (count_ + 2 * width > std::ssize(held_)) {
      flush();
    }
    for (int lane = std::max(job_->begin - column, 0); lane < std::min(2 * width, job_->end - column);
         ++lane) {
      held_[count_] = {row, column + lane};
      count_ += scores[lane] >= job_->thresholds[row] ? 1 : 0;
    }
  }

  void flush() {
    const std::int64_t first = kernel::atomic_add(*job_->count, count_);
    if (first + count_ <= job_->found.size()) {
      std::copy_n(held_.data(), count_, job_->found.data() + first);
    }
    count_ = 0;
  }

 private:
  const SieveJob* job_;
  std::array<Candidate, 1024> held_;
  int count_ = 0;
};

template <bool Absolute>
void sieve_task(const SieveJob& job, int first_row, int begin, int end, Finds& finds) {
  for (int row = first_row; row < std::min(first_row + task_rows, job.rows.count); row += height) {
    for (int column = begin; column < end; column += 2 * width) {
      score_tile(job.rows, row, job.columns, column, [&](int member, Lanes<float> left, Lanes<float> right) {
        left = Absolute ? magnitude(left) : left;
        right = Absolute ? magnitude(right) : right;
        if (HWY_UNLIKELY(row + member < job.rows.count &&
                         any(maximum(left, right) >= job.thresholds[row + member]))) {
          finds.add(row + member, column, left, right);
        }
      });
    }
  }
}

void sieve_all(CpuExecutor& cpu, const SieveJob& job) {
  const int stretch = stretch_of(job.columns);
  const int first = job.begin / 32 * 32;
  const std::int64_t row_tasks = ceil_div(job.rows.count, task_rows);
  cpu.parallel_for(row_tasks * ceil_div(job.end - first, stretch), 1,
                   [&](std::int64_t begin, std::int64_t end) {
                     Finds finds(job);
                     for (std::int64_t task = begin;
                          task < end && kernel::atomic_load(*job.count) <= job.found.size(); ++task) {
                       cpu.cancellation().throw_if_requested();
                       const int column = first + static_cast<int>(task / row_tasks) * stretch;
                       (job.absolute ? sieve_task<true>
                                     : sieve_task<false>)(job, static_cast<int>(task % row_tasks) * task_rows,
                                                          column, std::min(column + stretch, job.end), finds);
                     }
                     finds.flush();
                   });
}

/// In each lane, over the columns that have passed through it.
struct Leaders {
  Lanes<float> first;
  Lanes<float> second;
  Lanes<float> column;  ///< Its bits are an integer's.

  HWY_INLINE void add(Lanes<float> scores, int first_column) {
    column = select(scores > first, Lanes<float>(std::bit_cast<float>(first_column)), column);
    second = maximum(second, minimum(first, scores));
    first = maximum(first, scores);
  }

  HWY_INLINE Best best() const {
    std::array<std::array<float, width>, 3> lanes;
    store(lanes[0].data(), first);
    store(lanes[1].data(), second);
    store(lanes[2].data(), column);
    Best found{-HUGE_VALF, -HUGE_VALF, 0};
    for (int lane = 0; lane < width; ++lane) {
      found.column = lanes[0][lane] > found.first ? std::bit_cast<int>(lanes[2][lane]) + lane : found.column;
      found.second = std::max({found.second, lanes[1][lane], std::min(found.first, lanes[0][lane])});
      found.first = std::max(found.first, lanes[0][lane]);
    }
    return found;
  }
};

void best_task(const Coarse& rows, int first_row, const Coarse& columns, Best* best) {
  std::array<Leaders, task_rows> leaders;
  leaders.fill({-HUGE_VALF, -HUGE_VALF, 0.0F});
  const int count = std::min(task_rows, rows.count - first_row);
  for (int begin = 0, stretch = stretch_of(columns); begin < columns.count; begin += stretch) {
    for (int row = 0; row < count; row += height) {
      for (int column = begin; column < std::min(begin + stretch, columns.count); column += 2 * width) {
        score_tile(rows, first_row + row, columns, column,
                   [&](int member, Lanes<float> left, Lanes<float> right) {
                     leaders[row + member].add(left, column);
                     leaders[row + member].add(right, column + width);
                   });
      }
    }
  }
  for (int row = 0; row < count; ++row) {
    best[first_row + row] = leaders[row].best();
  }
}

void best_of_all(CpuExecutor& cpu, const Coarse& rows, const Coarse& columns, Best* best) {
  cpu.parallel_for(ceil_div(rows.count, task_rows), 1 + 4096 / (std::int64_t{columns.count} * columns.pairs),
                   [&](std::int64_t begin, std::int64_t end) {
                     for (std::int64_t task = begin; task < end; ++task) {
                       cpu.cancellation().throw_if_requested();
                       best_task(rows, static_cast<int>(task) * task_rows, columns, best);
                     }
                   });
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(sieve_all);
HEADRACE_LANES_EXPORT(best_of_all);

void sieve(CpuExecutor& executor, const SieveJob& job) {
  HEADRACE_LANES_DISPATCH(sieve_all)(executor, job);
}

void find_best(CpuExecutor& executor, const Coarse& rows, const Coarse& columns, Best* best) {
  HEADRACE_LANES_DISPATCH(best_of_all)(executor, rows, columns, best);
}

}  // namespace headrace::mining
#endif
