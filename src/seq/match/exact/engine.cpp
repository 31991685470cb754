#include "seq/match/engine.hpp"

#include "headrace/kernel/dispatch.hpp"
#include "seq/match/exact/scanners.hpp"
#include "seq/match/exact/tables.hpp"

namespace headrace::seq::match {
namespace {

class ExactEngine final : public Engine {
 public:
  ExactEngine(const std::vector<std::string>& patterns, LetterRule rule, ExactMethod method)
      : tables_(patterns, rule, method) {}

  std::int64_t reach() const override { return tables_.longest(); }

  Cost cost_per_byte() const override {
    constexpr double cycles_per_second = 3e9;
    // A GPU scans far faster than the host can stage the text for it.
    constexpr double staged_bytes_per_second = 1.5e10;
    double cycles = 0.1;
    for (const exact::Group& group : tables_.groups()) {
      cycles += group.plan.cycles;
    }
    return {.cpu_thread_seconds = cycles / cycles_per_second, .gpu_seconds = 1 / staged_bytes_per_second};
  }

  std::unique_ptr<Scanner> make_scanner(Context& worker) const override {
    return kernel::dispatch(worker.choose({}),
                            [&](auto& device) { return exact::make_scanner(device, worker, tables_); });
  }

 private:
  exact::Tables tables_;
};

}  // namespace

std::unique_ptr<Engine> make_exact_engine(const std::vector<std::string>& patterns, LetterRule rule,
                                          ExactMethod method) {
  return std::make_unique<ExactEngine>(patterns, rule, method);
}

}  // namespace headrace::seq::match
