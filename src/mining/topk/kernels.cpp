// A score is summed from the first column on, without fusing. Rounding is monotone, so the threshold, which
// is summed the same way, bounds the scores of the unread rows exactly.
//
// In a scan a thread, or some vectors, keep a few rows in registers while all queries go by.
#include "mining/topk/kernels.hpp"

#define HEADRACE_LANES_FILE "mining/topk/kernels.cpp"
#include "mining/screen/eights.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

template <class Value>
HEADRACE_LANES_INLINE double score_of(const TopkJob& job, int query, const Value& value_of) {
  const Score score = job.queries.score;
  double result = score == Score::sum ? 0 : score == Score::least ? HUGE_VAL : -HUGE_VAL;
  for (int column = 0; column < job.lists.columns; ++column) {
    if (const double weight = job.queries.weights[std::int64_t{query} * job.lists.columns + column];
        weight != 0) {
      const double term = weight * value_of(column, weight);
      result = score == Score::sum     ? result + term
               : score == Score::least ? std::min(result, term)
                                       : std::max(result, term);
    }
  }
  return result;
}

HEADRACE_LANES_INLINE int row_at(const SortedLists& lists, int column, double weight, int depth) {
  return lists.order[std::int64_t{column} * lists.rows + (weight > 0 ? depth : lists.rows - 1 - depth)];
}

/// Whether a query meets the row before this place of this list.
HEADRACE_LANES_INLINE bool was_read(const TopkJob& job, int query, int row, int depth, int list) {
  const SortedLists& lists = job.lists;
  for (int column = 0; column < lists.columns; ++column) {
    const double weight = job.queries.weights[std::int64_t{query} * lists.columns + column];
    const int place = lists.places[std::int64_t{row} * lists.columns + column];
    if (weight != 0 && (weight > 0 ? place : lists.rows - 1 - place) < depth + (column < list ? 1 : 0)) {
      return true;
    }
  }
  return false;
}

HEADRACE_LANES_INLINE void try_row(const TopkJob& job, int query, int row, int depth, int list) {
  const double* const values = job.lists.values + std::int64_t{row} * job.lists.columns;
  const Entry entry{-score_of(job, query, [&](int column, double /*weight*/) { return values[column]; }),
                    row};
  if (entry.beats(job.queries.heaps.worst(query)) &&
      (depth + list == 0 || !was_read(job, query, row, depth, list))) {
    if (const std::int64_t place = kernel::atomic_add(*job.count, 1); place < job.found.size()) {
      job.found[place] = {query, row};
      job.losses[place] = entry.loss;
    }
  }
}

HEADRACE_KERNEL __attribute__((noinline)) void try_rows(const TopkJob& job, int query, int first, int count) {
  for (int row = first; row < std::min(first + count, job.end); ++row) {
    try_row(job, query, row, job.queries.depths[query], 0);
  }
}

constexpr int queries_together = 256;

template <int Columns>
struct Scanner {
  static constexpr int vectors = lane_count<double> == 1 ? 4 : 2;
  static constexpr int rows = vectors * lane_count<double>;

  TopkJob job;

  HEADRACE_LANES_INLINE void operator()(std::int64_t item) const {
    const std::int64_t tiles = ceil_div(job.end - job.begin, rows);
    const int first = job.begin + static_cast<int>(item % tiles) * rows;
    const View<const std::int32_t> active = job.queries.active;
    const std::int64_t begin = item / tiles * queries_together;
    const std::int64_t end = std::min(begin + queries_together, active.size());
    if constexpr (Columns == 0) {
      for (std::int64_t place = begin; place < end; ++place) {
        try_rows(job, active[place], first, rows);
      }
    } else {
      std::array<std::array<double, rows>, Columns> values;
      HEADRACE_LANES_UNROLL
      for (int column = 0; column < Columns; ++column) {
        HEADRACE_LANES_UNROLL
        for (int row = 0; row < rows; ++row) {
          values[column][row] =
              job.lists.values[std::int64_t{std::min(first + row, job.end - 1)} * Columns + column];
        }
      }
      for (std::int64_t place = begin; place < end; ++place) {
        const int query = active[place];
        if (may_enter(values, query)) {
          try_rows(job, query, first, rows);
        }
      }
    }
  }

  template <class Values>
  HEADRACE_LANES_INLINE bool may_enter(const Values& values, int query) const {
    const double* const weights = job.queries.weights + query * Columns;
    const double least = -job.queries.heaps.worst(query).loss;
    Truths<double> passes{};
    HEADRACE_LANES_UNROLL
    for (int vector = 0; vector < vectors; ++vector) {
      Lanes<double> sum = load(&values[0][vector * lane_count<double>]) * weights[0];
      HEADRACE_LANES_UNROLL
      for (int column = 1; column < Columns; ++column) {
        sum = sum + load(&values[column][vector * lane_count<double>]) * weights[column];
      }
      passes = vector == 0 ? sum >= least : either(passes, sum >= least);
    }
    return any(passes);
  }
};

struct Reader {
  TopkJob job;

  /// Neighbouring items are neighbouring queries, which mostly read the same row.
  HEADRACE_LANES_INLINE void operator()(std::int64_t item) const {
    const View<const std::int32_t> active = job.queries.active;
    const int query = active[item % active.size()];
    const int depth = job.begin + static_cast<int>(item / active.size());
    for (int list = 0; list < job.lists.columns; ++list) {
      if (const double weight = job.queries.weights[std::int64_t{query} * job.lists.columns + list];
          weight != 0) {
        try_row(job, query, row_at(job.lists, list, weight, depth), depth, list);
      }
    }
  }
};

struct Judge {
  TopkJob job;

  HEADRACE_LANES_INLINE void operator()(std::int64_t item) const {
    const SortedLists& lists = job.lists;
    const int query = job.queries.active[item];
    const double least = -job.queries.heaps.worst(query).loss;
    int low = job.queries.depths[query] = job.end;
    for (int high = lists.rows; low < high;) {
      const int middle = low + (high - low) / 2;
      const double threshold = score_of(job, query, [&](int column, double weight) {
        return lists.values[std::int64_t{row_at(lists, column, weight, middle)} * lists.columns + column];
      });
      threshold < least ? high = middle : low = middle + 1;
    }
    job.needed[item] = low;
  }
};

#ifdef HEADRACE_COMPILING_FOR_GPU
template <class Body>
__global__ void __launch_bounds__(128) items_kernel(std::int64_t count, const __grid_constant__ Body body) {
  if (const std::int64_t item = std::int64_t{blockIdx.x} * 128 + threadIdx.x; item < count) {
    body(item);
  }
}
#endif

template <class Body>
void for_items(Executor& executor, std::int64_t count, [[maybe_unused]] std::int64_t length,
               const Body& body) {
#ifdef HEADRACE_COMPILING_FOR_GPU
  kernel::launch(executor, items_kernel<Body>, {ceil_div(count, 128), 128}, count, body);
#else
  for_eights(executor, count, length, [&](std::int64_t item, const Eight& /*eight*/) { body(item); });
#endif
}

/// A sum of up to eight columns has a kernel of its own.
template <int Columns>
void scan(Executor& executor, const TopkJob& job) {
  if constexpr (Columns > 0) {
    if (job.lists.columns != Columns || job.queries.score != Score::sum) {
      return scan<Columns - 1>(executor, job);
    }
  }
  const std::int64_t queries = job.queries.active.size();
  for_items(executor,
            ceil_div(job.end - job.begin, Scanner<Columns>::rows) * ceil_div(queries, queries_together),
            16 * queries, Scanner<Columns>{job});
}

void take_step(Executor& executor, const TopkJob& job) {
  const std::int64_t queries = job.queries.active.size();
  if (job.step == TopkJob::Step::read) {
    for_items(executor, queries * (job.end - job.begin), 64, Reader{job});
  } else if (job.step == TopkJob::Step::judge) {
    for_items(executor, queries, 4096, Judge{job});
  } else {
    scan<8>(executor, job);
  }
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(take_step);

void take(kernel::ThisExecutor& executor, const TopkJob& job) {
  HEADRACE_LANES_DISPATCH(take_step)(executor, job);
}

void widen(kernel::ThisExecutor& executor, const Matrix& matrix, double* values) {
  kernel::for_each(executor, matrix.rows * matrix.columns,
                   [=] HEADRACE_KERNEL(std::int64_t place) { values[place] = matrix.at(0, place); });
}

void list_column(kernel::ThisExecutor& executor, const SortedLists& lists, int column, double* keys,
                 std::int32_t* rows) {
  kernel::for_each(executor, lists.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    keys[row] = lists.values[row * lists.columns + column];
    rows[row] = static_cast<std::int32_t>(row);
  });
}

void note_places(kernel::ThisExecutor& executor, const SortedLists& lists, int column, std::int32_t* places) {
  kernel::for_each(executor, lists.rows, [=] HEADRACE_KERNEL(std::int64_t place) {
    places[std::int64_t{lists.order[std::int64_t{column} * lists.rows + place]} * lists.columns + column] =
        static_cast<std::int32_t>(place);
  });
}

}  // namespace headrace::mining
#endif
