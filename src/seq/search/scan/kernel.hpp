// What the CPU and the GPU each provide: many queries against many targets, side by side.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "seq/search/scan/tables.hpp"

namespace headrace::seq::scan {

struct Wanted {
  std::int32_t query = 0;
  std::int64_t bar = 0;
};

/// In place of a score that overflowed the widest lanes, or of a pair that would leave most lanes idle.
inline constexpr std::int64_t left_to_align = -1;

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  /// The views and their letters must stay valid until the next call.
  virtual void load(std::span<const std::string_view> targets) = 0;

  /// The pairs that reach their query's bar, and those `left_to_align`.
  virtual std::vector<PairScore> score(std::span<const Wanted> queries) = 0;
};

std::unique_ptr<Kernel> make_kernel(CpuExecutor& cpu, const Tables& tables, const Cancellation& cancellation);
std::unique_ptr<Kernel> make_kernel(GpuExecutor& gpu, const Tables& tables, const Cancellation& cancellation);

}  // namespace headrace::seq::scan
