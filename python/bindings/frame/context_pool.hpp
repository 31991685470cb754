#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/spare_memory.hpp"

namespace headrace::python {

/// What a user chooses of a context.
struct Resources {
  Device device{};
  int threads = 0;
  std::int64_t max_memory = 0;

  bool operator==(const Resources&) const = default;
};

/// Contexts between calls. A new one costs far more than a small job, and calls side by side each need their
/// own. The GIL guards it.
class ContextPool {
 public:
  struct Loan {
    Resources resources{};
    std::unique_ptr<Context> context{};
    int forks = 0;
  };

  Loan take(const Resources& resources);
  void give_back(Loan loan);

  /// Bounds what idle contexts keep from the rest of the process. It may release the GIL.
  void tidy();
  /// Ends the idle contexts, and returns how many bytes they had kept. It releases the GIL.
  std::int64_t release_memory();

  /// In a forked child, where the parent's contexts can be neither used nor destroyed.
  void forget();

 private:
  static constexpr std::size_t most_idle = 64;
  static constexpr std::int64_t ample_spare = std::int64_t{256} << 20;

  SpareMemory own_spare() const;
  bool is_within_bounds() const;
  void allow_gpu_spare(const Loan& latest);
  void without_idle(const std::function<void(std::vector<Loan>&)>& work);

  std::vector<Loan> idle_;  // The latest last.
  int forks_ = 0;
  SpareMemory inherited_;
  std::atomic<std::int64_t> allowed_gpu_spare_ = ample_spare;
};

ContextPool& context_pool();

}  // namespace headrace::python
