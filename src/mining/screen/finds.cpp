#include "mining/screen/finds.hpp"

#include <algorithm>

#include "headrace/core/sort.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "mining/screen/moves.hpp"

namespace headrace::mining {

Finds::Finds(Executor& executor, std::int64_t wanted)
    : executor_(&executor),
      pairs_(executor,
             std::max<std::int64_t>(
                 std::min({wanted, executor.available_memory() / 256, std::int64_t{1} << 26}), 1024)),
      values_(executor, pairs_.size()),
      links_(executor, pairs_.size()),
      count_(executor, 1) {}

void Finds::sweep(int begin, int end, std::int64_t width, const Find& find, const Take& take) {
  while (begin < end) {
    executor_->cancellation().throw_if_requested();
    const auto last = static_cast<int>(std::min<std::int64_t>(end, begin + width));
    count_.fill_bytes(0);
    find(begin, last, pairs_.view(), count_.data());
    const std::int64_t count = count_.download()[0];
    if (count > capacity()) {
      width = std::max<std::int64_t>((last - begin) / std::max<std::int64_t>(2 * count / capacity(), 4), 1);
      continue;
    }
    total_ += count;
    take(pairs_.view().subview(0, count), last);
    width = std::min<std::int64_t>(width * (4 * count < capacity() ? 4 : 1), INT32_MAX);
    begin = last;
  }
}

void Finds::screen(const Screen& job, int begin, std::int64_t width, const Take& take) {
  const Packed& columns = job.columns->packed;
  const auto find = [&](int first, int end, View<Candidate> room, std::int64_t* count) {
    kernel::dispatch(*executor_, [&](auto& device) {
      sieve(device,
            {*job.coarse_rows, columns.coarse(), first, end, job.thresholds, job.absolute, room, count});
    });
  };
  sweep(begin, columns.coarse().count, width, find, [&](View<Candidate> found, int end) {
    kernel::dispatch(*executor_, [&](auto& device) {
      rename(device, {found, job.chosen, columns.stride(), columns.coarse().count});
      if (job.in_order) {
        const View<std::uint64_t> keys(reinterpret_cast<std::uint64_t*>(found.data()), found.size());
        sort<std::uint64_t>(device, keys, keys);
      }
      measure_pairs(device, {job.measure, job.rows, job.columns->sheet.operand(), found.size(), found.data(),
                             nullptr, values()});
    });
    take(found, end);
  });
}

}  // namespace headrace::mining
