#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "headrace/core/device.hpp"

namespace headrace {

/// Where a pool gets its memory.
class MemorySource {
 public:
  virtual ~MemorySource() = default;

  /// Memory aligned to 256 bytes, for a pool that holds `held` bytes already. Null if there is not that much.
  virtual void* obtain(std::size_t bytes, std::int64_t held) = 0;
  virtual void give_back(void* memory) noexcept = 0;
  /// How much more `obtain` can give, to a pool that holds `held` bytes.
  virtual std::int64_t remaining(std::int64_t held) const = 0;
};

struct PoolOptions {
  std::int64_t limit = 0;  ///< On the bytes asked for and not yet released. 0: none.
  bool reuse = true;       ///< Off, each request goes to the source with its exact size.
  int sharers = 1;         ///< For messages: how many pools have this share of the user's limit.
};

/// Keeps released blocks for later requests of about their size, and holds the total under a limit.
///
/// A block is reused at once, even if kernels that use it are still queued: whatever its next owner does with
/// it is queued behind them on the same stream. Safe from any thread.
class MemoryPool {
 public:
  /// `device` is for messages. The source must outlive the pool.
  MemoryPool(MemorySource& source, Device device, PoolOptions options);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;
  std::int64_t available() const;
  void release_spares() noexcept;

 private:
  std::size_t block_size(std::size_t bytes) const;
  void check_limit(std::int64_t bytes) const;
  void* take_spare(std::size_t size);
  void* obtain(std::size_t size);
  bool is_hoarding(std::size_t missing_size);
  void drop_spares() noexcept;
  void count_spare(std::int64_t change) noexcept;

  MemorySource* source_;
  Device device_;
  PoolOptions options_;

  mutable std::mutex mutex_;
  std::unordered_multimap<std::size_t, void*> spares_;
  std::int64_t spare_bytes_ = 0;
  std::int64_t held_bytes_ = 0;                    ///< Of all blocks, spare or not.
  std::int64_t used_bytes_ = 0;                    ///< As asked for, before rounding.
  std::int64_t peak_bytes_ = 0;                    ///< Of the blocks in use.
  std::unordered_set<std::size_t> dropped_sizes_;  ///< Of spares that were taken for a hoard.
  std::int64_t missed_bytes_ = 0;                  ///< Of those that were then wanted again.
};

}  // namespace headrace
