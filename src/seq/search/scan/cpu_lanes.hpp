// One query against a few targets, each in a lane of a vector.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "seq/search/scan/tables.hpp"

namespace headrace::seq::scan {

class CpuLanes {
 public:
  CpuLanes() = default;
  CpuLanes(const CpuLanes&) = delete;
  CpuLanes& operator=(const CpuLanes&) = delete;
  virtual ~CpuLanes() = default;

  virtual int lanes() const = 0;
  /// A score above this may have overflowed.
  virtual std::int64_t highest_score() const = 0;

  /// Takes at most `lanes()` targets.
  virtual void load(std::span<const std::string_view> targets) = 0;
  /// A score for each lane, valid until the next call. One that is below the bar may be given as any such
  /// number.
  virtual std::span<const std::int64_t> score(std::int32_t query, std::int64_t bar) = 0;
};

/// With lanes of 1, 2 or 4 bytes. Null if the scoring is too steep for them.
std::unique_ptr<CpuLanes> make_cpu_lanes(int lane_bytes, CpuExecutor& cpu, const Tables& tables,
                                         const Cancellation& cancellation);

}  // namespace headrace::seq::scan
