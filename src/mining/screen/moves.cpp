#include "mining/screen/moves.hpp"

#include <bit>

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::mining {

void gather_rows(kernel::ThisExecutor& executor, const Matrix& matrix, View<const std::int64_t> rows,
                 double* values) {
  kernel::for_each(executor, rows.size() * matrix.columns, [=] HEADRACE_KERNEL(std::int64_t place) {
    values[place] = matrix.at(rows[place / matrix.columns], place % matrix.columns);
  });
}

void rename(kernel::ThisExecutor& executor, const Renaming& job) {
  kernel::for_each(executor, job.pairs.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    const Candidate pair = job.pairs[place];
    job.pairs[place] = {job.chosen != nullptr ? job.chosen[pair.row] : pair.row,
                        static_cast<std::int32_t>(pair.column * job.stride % job.columns)};
  });
}

void set_thresholds(kernel::ThisExecutor& executor, const Coarse& rows, double least, float margin,
                    float* thresholds) {
  kernel::for_each(executor, rows.count, [=] HEADRACE_KERNEL(std::int64_t row) {
    thresholds[row] = threshold_for(rows, row, least) - margin;
  });
}

void find_slack(kernel::ThisExecutor& executor, const Coarse& rows, std::int32_t* most) {
  kernel::for_each(executor, rows.count, [=] HEADRACE_KERNEL(std::int64_t row) {
    const auto bits = std::bit_cast<std::int32_t>(rows.slacks[row]);
    if (rows.slacks[row] < wild_bias && bits > kernel::atomic_load(*most)) {
      kernel::atomic_max(*most, bits);
    }
  });
}

}  // namespace headrace::mining
