#include "mining/screen/exact.hpp"

#define HEADRACE_LANES_FILE "mining/screen/exact.cpp"
#include "mining/screen/eights.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

template <class T>
struct MomentsOf {
  MomentsJob job;

  HEADRACE_LANES_INLINE void operator()(std::int64_t row, const Eight& eight) const {
    const T* const values = row_of<T>(job.matrix, row);
    const auto count = static_cast<int>(job.matrix.columns);
    // From the first value, so that a constant row's mean is that value.
    const double first = values[0];
    const double mean =
        job.centres ? first + eight.sum(count, [&](auto place) { return values[place] - first; }) / count : 0;
    const double squares =
        eight.sum(count, [&](auto place) { return (values[place] - mean) * (values[place] - mean); });
    if (!(squares + mean * mean < 1e140)) {
      for (int place = eight.lane; place < count; place += eight.size) {
        const double size = std::abs(static_cast<double>(values[place]));
        if (job.allows_nan ? size > 1e70 : !(size <= 1e70)) {
          kernel::atomic_min(*job.first_bad, row);
        }
      }
    }
    if (eight.leads()) {
      job.moments[row] = {mean, squares};
    }
  }
};

template <class Row, class Column>
struct ValueOf {
  ExactJob job;

  HEADRACE_LANES_INLINE Candidate pair_at(std::int64_t item) const {
    const std::int64_t columns = job.columns.matrix.rows;
    return job.pairs != nullptr ? job.pairs[item]
           : job.labels != nullptr
               ? Candidate{static_cast<int>(item), job.labels[item]}
               : Candidate{static_cast<int>(item / columns), static_cast<int>(item % columns)};
  }

  HEADRACE_LANES_INLINE double value_of(const Candidate& pair, const Eight& eight) const {
    const Row* const one = row_of<Row>(job.rows.matrix, pair.row);
    const Column* const other = row_of<Column>(job.columns.matrix, pair.column);
    const auto count = static_cast<int>(job.rows.matrix.columns);
    if (job.measure == Measure::l2) {
      return eight.sum(count, [&](auto place) {
        const double apart = static_cast<double>(one[place]) - other[place];
        return apart * apart;
      });
    }
    const Moments left = job.rows.moments[pair.row];
    const Moments right = job.columns.moments[pair.column];
    const double product =
        eight.sum(count, [&](auto place) { return (one[place] - left.mean) * (other[place] - right.mean); });
    if (job.measure == Measure::inner_product) {
      return -product;
    }
    // The root of one product makes it exactly 1 for equal rows.
    const double both = left.squares * right.squares;
    const double size = both > 1e-290 ? std::sqrt(both) : std::sqrt(left.squares) * std::sqrt(right.squares);
    const double cosine = std::min(std::max(product / size, -1.0), 1.0);
    return job.measure == Measure::correlation ? cosine : size > 0 ? 1 - cosine : 1;
  }

  HEADRACE_LANES_INLINE void operator()(std::int64_t item, const Eight& eight) const {
#ifndef HEADRACE_COMPILING_FOR_GPU
    if (job.pairs != nullptr && item + 4 < job.count) {
      const auto* const ahead =
          reinterpret_cast<const char*>(row_of<Column>(job.columns.matrix, job.pairs[item + 4].column));
      for (std::int64_t byte = 0; byte < std::min<std::int64_t>(job.columns.matrix.row_bytes(), 512);
           byte += 64) {
        __builtin_prefetch(ahead + byte);
      }
    }
#endif
    const double value = value_of(pair_at(item), eight);
    if (eight.leads()) {
      job.values[item] = value;
    }
  }
};

void all_moments(Executor& executor, const MomentsJob& job) {
  const Matrix& matrix = job.matrix;
  matrix.is_single ? for_eights(executor, matrix.rows, matrix.columns, MomentsOf<float>{job})
                   : for_eights(executor, matrix.rows, matrix.columns, MomentsOf<double>{job});
}

template <class Row>
void values_with(Executor& executor, const ExactJob& job) {
  const Matrix& other = job.columns.matrix;
  other.is_single ? for_eights(executor, job.count, other.columns, ValueOf<Row, float>{job})
                  : for_eights(executor, job.count, other.columns, ValueOf<Row, double>{job});
}

void all_values(Executor& executor, const ExactJob& job) {
  job.rows.matrix.is_single ? values_with<float>(executor, job) : values_with<double>(executor, job);
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(all_moments);
HEADRACE_LANES_EXPORT(all_values);

void find_moments(kernel::ThisExecutor& executor, const MomentsJob& job) {
  HEADRACE_LANES_DISPATCH(all_moments)(executor, job);
}

void measure_pairs(kernel::ThisExecutor& executor, const ExactJob& job) {
  HEADRACE_LANES_DISPATCH(all_values)(executor, job);
}

}  // namespace headrace::mining
#endif
