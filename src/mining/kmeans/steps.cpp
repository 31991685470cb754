#include "mining/kmeans/steps.hpp"

#include <algorithm>

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::mining {
namespace {

template <class T>
void add_parts(kernel::ThisExecutor& executor, const Summing& job) {
  const std::int64_t columns = job.rows.columns;
  const auto* const values = static_cast<const T*>(job.rows.values);
#ifdef HEADRACE_COMPILING_FOR_GPU
  kernel::for_each(executor, (job.starts.size() - 1) * columns, [=] HEADRACE_KERNEL(std::int64_t item) {
    const std::int64_t key = item / columns;
    const std::int64_t column = item % columns;
    double sum = 0;
    double weights = 0;
#pragma unroll 8
    for (int place = job.starts[key], end = job.starts[key + 1]; place < end; ++place) {
      const std::int32_t row = job.order[place];
      const double weight = job.weights != nullptr ? job.weights[row] : 1;
      sum += weight * values[row * columns + column];
      weights += weight;
    }
    job.parts[key * (columns + 1) + column] = sum;
    if (column == 0) {
      job.parts[key * (columns + 1) + columns] = weights;
    }
  });
#else
  kernel::for_each(
      executor, job.starts.size() - 1,
      [=](std::int64_t key) {
        double* const sums = job.parts + key * (columns + 1);
        std::fill_n(sums, columns + 1, 0);
        for (int place = job.starts[key]; place < job.starts[key + 1]; ++place) {
          const T* const row = values + job.order[place] * columns;
          const double weight = job.weights != nullptr ? job.weights[job.order[place]] : 1;
          __builtin_prefetch(values +
                             job.order[std::min<std::int64_t>(place + 2, job.order.size() - 1)] * columns);
          for (std::int64_t column = 0; column < columns; ++column) {
            sums[column] += weight * row[column];
          }
          sums[columns] += weight;
        }
      },
      1 + 256 / columns);
#endif
}

}  // namespace

void settle(kernel::ThisExecutor& executor, const Settling& job) {
  kernel::for_each(executor, job.rows.count, [=] HEADRACE_KERNEL(std::int64_t row) {
    const Best best = job.best[row];
    const double slack = static_cast<double>(job.rows.slacks[row]) + job.centres.slacks[best.column];
    const double least = best.first - slack;
    job.labels[row] = best.column;
    if (!(slack < wild_bias && best.second < least)) {
      const std::int32_t place = kernel::atomic_add(*job.count, 1);
      job.doubtful[place] = static_cast<std::int32_t>(row);
      job.thresholds[place] =
          slack < wild_bias ? static_cast<float>(least - std::abs(least) * 0x1p-22) : -2 * wild_bias;
    }
  });
}

void take_winners(kernel::ThisExecutor& executor, View<const std::int32_t> rows, const Heaps& heaps,
                  std::int32_t* labels) {
  kernel::for_each(executor, rows.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    labels[rows[place]] = static_cast<std::int32_t>(heaps.worst(rows[place]).row);
  });
}

void adopt(kernel::ThisExecutor& executor, View<const std::int32_t> fresh, std::int32_t* labels,
           double* changed) {
  kernel::for_each(executor, fresh.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    if (labels[row] != fresh[row]) {
      labels[row] = fresh[row];
      if (kernel::atomic_load(*changed) == 0) {
        kernel::atomic_store(*changed, 1);
      }
    }
  });
}

void make_keys(kernel::ThisExecutor& executor, const Summing& job) {
  kernel::for_each(executor, job.rows.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    job.keys[row] = static_cast<std::uint32_t>(row / job.block * job.clusters + job.labels[row]);
    job.order[row] = static_cast<std::int32_t>(row);
  });
}

void add_up(kernel::ThisExecutor& executor, const Summing& job) {
  kernel::for_each(executor, job.starts.size(), [=] HEADRACE_KERNEL(std::int64_t key) {
    std::int64_t low = 0;
    for (std::int64_t high = job.keys.size(); low < high;) {
      const std::int64_t middle = (low + high) / 2;
      job.keys[middle] < key ? low = middle + 1 : high = middle;
    }
    job.starts[key] = static_cast<std::int32_t>(low);
  });
  job.rows.is_single ? add_parts<float>(executor, job) : add_parts<double>(executor, job);
  const std::int64_t columns = job.rows.columns;
  const std::int64_t each = job.clusters * (columns + 1);
  kernel::for_each(executor, each, [=] HEADRACE_KERNEL(std::int64_t item) {
    const std::int64_t cluster = item / (columns + 1);
    double& total =
        job.sums[item % (columns + 1) < columns ? item - cluster : job.clusters * columns + cluster];
    double sum = total;
    for (std::int64_t block = 0; block * job.block < job.rows.rows; ++block) {
      sum += job.parts[block * each + item];
    }
    total = sum;
  });
}

void move_centres(kernel::ThisExecutor& executor, const double* sums, std::int64_t clusters,
                  View<double> centres, double* moves) {
  kernel::for_each(executor, centres.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    const double weight = sums[centres.size() + place / (centres.size() / clusters)];
    const double mean = weight > 0 ? sums[place] / weight : centres[place];
    moves[place] = (mean - centres[place]) * (mean - centres[place]);
    centres[place] = mean;
  });
}

}  // namespace headrace::mining
