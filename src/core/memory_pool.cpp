#include "core/memory_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>

#include "headrace/core/bytes.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/spare_memory.hpp"

namespace headrace {
namespace {

constexpr std::size_t finest_step = 256;
/// The size of a GPU's pages, below which rounding wastes nothing there.
constexpr std::size_t coarsest_step = std::size_t{2} << 20;
constexpr std::int64_t spare_bytes_always_kept = std::int64_t{64} << 20;
/// Beyond any machine, and small enough that no sum here overflows.
constexpr std::size_t largest_request = std::size_t{1} << 60;

constinit std::atomic<std::int64_t> all_spare_host_bytes = 0;
constinit std::atomic<std::int64_t> all_spare_gpu_bytes = 0;

}  // namespace

SpareMemory spare_memory() {
  return {.host = all_spare_host_bytes, .gpu = all_spare_gpu_bytes};
}

MemoryPool::MemoryPool(MemorySource& source, Device device, PoolOptions options)
    : source_(&source), device_(device), options_(options) {}

MemoryPool::~MemoryPool() {
  drop_spares();
}

void* MemoryPool::allocate(std::size_t bytes) {
  if (bytes > largest_request) {
    throw ResourceError("an array is too large to address");
  }
  const auto wanted = static_cast<std::int64_t>(bytes);
  const std::size_t size = block_size(bytes);

  const std::scoped_lock lock(mutex_);
  check_limit(wanted);
  void* memory = take_spare(size);
  if (memory == nullptr) {
    memory = obtain(size);
  }
  if (memory == nullptr) {
    throw MemoryError(fmt::format(
        "out of memory on {}: the job needs {} beside the {} that it has, and {} is free", to_string(device_),
        format_bytes(wanted), format_bytes(used_bytes_), format_bytes(source_->remaining(held_bytes_))));
  }
  used_bytes_ += wanted;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_ - spare_bytes_);
  return memory;
}

void MemoryPool::release(void* memory, std::size_t bytes) noexcept {
  const std::size_t size = block_size(bytes);
  const std::scoped_lock lock(mutex_);
  used_bytes_ -= static_cast<std::int64_t>(bytes);
  if (options_.reuse) {
    try {
      spares_.emplace(size, memory);
      count_spare(static_cast<std::int64_t>(size));
      return;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is given back below
    }
  }
  source_->give_back(memory);
  held_bytes_ -= static_cast<std::int64_t>(size);
}

std::int64_t MemoryPool::available() const {
  const std::scoped_lock lock(mutex_);
  // Rounded so that one request for all of it succeeds.
  constexpr auto step = static_cast<std::int64_t>(coarsest_step);
  const std::int64_t on_device = (source_->remaining(held_bytes_) + spare_bytes_) / step * step;
  return options_.limit > 0 ? std::min(on_device, options_.limit - used_bytes_) : on_device;
}

void MemoryPool::release_spares() noexcept {
  const std::scoped_lock lock(mutex_);
  drop_spares();
}

/// Eight sizes to each doubling, so that rounding wastes at most an eighth.
std::size_t MemoryPool::block_size(std::size_t bytes) const {
  const std::size_t size = std::max<std::size_t>(bytes, 1);
  return options_.reuse ? round_up(size, std::clamp(std::bit_floor(size) / 8, finest_step, coarsest_step))
                        : size;
}

void MemoryPool::check_limit(std::int64_t bytes) const {
  if (options_.limit > 0 && used_bytes_ + bytes > options_.limit) {
    const int sharers = options_.sharers;
    throw MemoryError(fmt::format("the job needs at least {} of memory on {}, and the memory limit is {}{}",
                                  format_bytes((used_bytes_ + bytes) * sharers), to_string(device_),
                                  format_bytes(options_.limit * sharers),
                                  sharers > 1 ? fmt::format(", which {} workers share", sharers) : ""));
  }
}

void* MemoryPool::take_spare(std::size_t size) {
  const auto spare = spares_.find(size);
  if (spare == spares_.end()) {
    return nullptr;
  }
  count_spare(-static_cast<std::int64_t>(size));
  return spares_.extract(spare).mapped();
}

void* MemoryPool::obtain(std::size_t size) {
  const std::int64_t held_after = held_bytes_ + static_cast<std::int64_t>(size);
  if (is_hoarding(size) || (options_.limit > 0 && held_after > options_.limit)) {
    drop_spares();
  }
  void* memory = source_->obtain(size, held_bytes_);
  if (memory == nullptr && !spares_.empty()) {
    drop_spares();
    memory = source_->obtain(size, held_bytes_);
  }
  if (memory != nullptr) {
    held_bytes_ += static_cast<std::int64_t>(size);
  }
  return memory;
}

/// Requests of ever new sizes must not pile up spares that nobody wants. But a job whose phases need
/// different sizes looks the same until it is repeated, so each dropped size that comes back earns more room.
bool MemoryPool::is_hoarding(std::size_t missing_size) {
  constexpr int most_peaks_earned = 3;
  if (dropped_sizes_.erase(missing_size) > 0) {
    missed_bytes_ =
        std::min(missed_bytes_ + static_cast<std::int64_t>(missing_size), most_peaks_earned * peak_bytes_);
  }
  if (spare_bytes_ <= std::max(peak_bytes_, spare_bytes_always_kept) + missed_bytes_) {
    return false;
  }
  for (const auto& [size, memory] : spares_) {
    dropped_sizes_.insert(size);
  }
  return true;
}

void MemoryPool::drop_spares() noexcept {
  for (const auto& [size, memory] : spares_) {
    source_->give_back(memory);
  }
  spares_.clear();
  held_bytes_ -= spare_bytes_;
  count_spare(-spare_bytes_);
}

void MemoryPool::count_spare(std::int64_t change) noexcept {
  spare_bytes_ += change;
  (device_.needs_gpu() ? all_spare_gpu_bytes : all_spare_host_bytes)
      .fetch_add(change, std::memory_order_relaxed);
}

}  // namespace headrace
