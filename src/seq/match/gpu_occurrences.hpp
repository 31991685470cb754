// Collects the occurrences that kernels find, however many there are.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match {

/// Where a kernel puts what it finds, in any order. See occurrence_sink.cuh.
struct OccurrenceSink {
  Occurrence* slots = nullptr;
  unsigned long long* count = nullptr;  ///< Of all that were offered, with those that found no slot.
  unsigned long long capacity = 0;
  unsigned long long most = 0;  ///< Past this count the scan is given up.
};

class GpuOccurrences {
 public:
  /// The worker must outlive it.
  explicit GpuOccurrences(Context& worker) : worker_(&worker) {}

  /// Does the work of Scanner::scan around `launch`, which queues kernels that offer each occurrence once.
  /// It is called a second time if the slots were too few. Heeds the cancellation while it waits.
  bool collect(std::int64_t most, std::vector<Occurrence>& found,
               const std::function<void(const OccurrenceSink&)>& launch);

 private:
  void download_sorted(std::int64_t count, std::vector<Occurrence>& found);
  std::int64_t count_offers(std::int64_t most, const std::function<void(const OccurrenceSink&)>& launch);

  Context* worker_;
  Buffer<Occurrence> slots_;
  Buffer<unsigned long long> count_;
  std::vector<Occurrence> unsorted_;
};

}  // namespace headrace::seq::match
