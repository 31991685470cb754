#include "seq/match/engine.hpp"

#include <algorithm>
#include <utility>

#include "headrace/kernel/dispatch.hpp"
#include "seq/match/approximate/plan.hpp"

namespace headrace::seq::match {
namespace {

class ApproximateEngine final : public Engine {
 public:
  explicit ApproximateEngine(approximate::Plan plan) : plan_(std::move(plan)) {}

  std::int64_t reach() const override {
    return std::max(std::int64_t{plan_.longest} + (plan_.metric == Metric::edit ? plan_.errors : 0),
                    std::int64_t{1});
  }

  Cost cost_per_byte() const override {
    constexpr double cpu_seconds_per_cycle = 3e-10;
    constexpr double gpu_seconds_per_cycle = 1e-12;
    constexpr double upload_seconds = 5e-11;
    double cycles = 0.2;
    for (const approximate::Group& group : plan_.groups) {
      cycles += group.cycles;
    }
    return {.cpu_thread_seconds = cycles * cpu_seconds_per_cycle,
            .gpu_seconds = upload_seconds + cycles * gpu_seconds_per_cycle};
  }

  std::unique_ptr<Scanner> make_scanner(Context& worker) const override {
    return kernel::dispatch(worker.choose({}),
                            [&](auto& device) { return approximate::make_scanner(device, worker, plan_); });
  }

 private:
  approximate::Plan plan_;
};

}  // namespace

std::unique_ptr<Engine> make_approximate_engine(const std::vector<std::string>& patterns, LetterRule rule,
                                                Metric metric, int errors, ApproximateMethod method) {
  return std::make_unique<ApproximateEngine>(approximate::make_plan(patterns, rule, metric, errors, method));
}

}  // namespace headrace::seq::match
