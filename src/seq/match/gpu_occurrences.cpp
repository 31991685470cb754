#include "seq/match/gpu_occurrences.hpp"

#include <algorithm>

#include "headrace/kernel/room.hpp"
#include "seq/match/gpu_sort.hpp"
#include "seq/match/sort_occurrences.hpp"

namespace headrace::seq::match {

bool GpuOccurrences::collect(std::int64_t most, std::vector<Occurrence>& found,
                             const std::function<void(const OccurrenceSink&)>& launch) {
  constexpr std::int64_t ample_slots = std::int64_t{1} << 20;
  const std::int64_t limit = worker_->options().max_memory;
  const std::int64_t usual_slots = std::min({most, ample_slots, limit > 0 ? limit / 128 : most});
  GpuExecutor& gpu = worker_->gpu();
  if (count_.size() == 0) {
    count_ = Buffer<unsigned long long>(gpu, 1);
  }
  found.clear();
  kernel::make_room(gpu, slots_, usual_slots, usual_slots);
  const std::int64_t count = count_offers(most, launch);
  if (count > most) {
    return false;
  }
  if (count > slots_.size()) {
    kernel::make_room(gpu, slots_, count, most);
    count_offers(most, launch);
  }
  if (count > 0) {
    download_sorted(count, found);
  }
  return true;
}

void GpuOccurrences::download_sorted(std::int64_t count, std::vector<Occurrence>& found) {
  // The host sorts fewer in the time that the kernels take to launch.
  constexpr std::int64_t worth_kernels = 2048;
  if (count >= worth_kernels) {
    try_to_sort(worker_->gpu(), slots_.view().subview(0, count));
  }
  found.resize(static_cast<std::size_t>(count));
  worker_->gpu().download(found.data(), slots_.data(), found.size() * sizeof(Occurrence));
  ensure_sorted(found, unsorted_);
}

std::int64_t GpuOccurrences::count_offers(std::int64_t most,
                                          const std::function<void(const OccurrenceSink&)>& launch) {
  count_.fill_bytes(0);
  launch({.slots = slots_.data(),
          .count = count_.data(),
          .capacity = static_cast<unsigned long long>(slots_.size()),
          .most = static_cast<unsigned long long>(most)});
  worker_->gpu().wait([this] { worker_->options().cancellation.throw_if_requested(); });
  return static_cast<std::int64_t>(count_.download().front());
}

}  // namespace headrace::seq::match
