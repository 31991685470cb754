#pragma once

#include "headrace/core/stopwatch.hpp"
#include "particles/dynamics/bath.hpp"
#include "particles/dynamics/fire.hpp"
#include "particles/dynamics/records.hpp"

namespace headrace::particles {

/// One rank's way through the stages. A checkpoint is taken before anything is recorded of its step, so a
/// longer run passes through the same state.
class Runner {
 public:
  /// Only rank 0 has records, and only its result is whole.
  Runner(const RankTeam& team, Executor& executor, const System& system, const Plan& plan, Records* records);
  MdResult run(std::optional<std::uint64_t> seed);

 private:
  /// Its members are a part of the checkpoint's format.
  struct Progress {
    std::uint64_t seed = 0;
    std::uint32_t stage = 0;
    std::int64_t stage_step = 0;
    std::int64_t earlier_steps = 0;  ///< Of dynamics, in the stages before.
    double earlier_time = 0;
    std::int64_t next_frame = 0;
    bool is_at_rest = false;
    Fire fire{};
    std::optional<double> max_force{};
    std::vector<Vector> currents{};
    double temperature_sum = 0;  ///< At those samples.

    HEADRACE_FIELDS(seed, stage, stage_step, earlier_steps, earlier_time, next_frame, is_at_rest, fire,
                    max_force, currents, temperature_sum)
  };

  const Stage& stage() const { return plan_->stages[now_.stage]; }
  std::int64_t step() const { return now_.earlier_steps + (stage().minimises ? 0 : now_.stage_step); }
  double time() const {
    return now_.earlier_time + static_cast<double>(step() - now_.earlier_steps) * *stage().step;
  }
  Random random() const { return Random(now_.seed).branch(step()); }

  bool begin(std::optional<std::uint64_t> seed);
  void run_stages(bool resumes);
  bool starts_without_drift() const;
  void warm_up(const Bath& bath);
  void minimise(const Bath& bath);
  void integrate(const Bath& bath);
  bool is_coupling_step(const Bath& bath) const;
  Move observe(const Bath& bath);
  void add_row(const Bath& bath, const Totals& totals);
  void pause_if_asked();
  void save(bool is_finished);
  [[noreturn]] void fail(const Mishap& mishap) const;

  const RankTeam* team_;
  const System* system_;
  const Plan* plan_;
  Records* records_;
  Engine engine_;
  Progress now_;
  MdResult result_;
  bool saves_;
  Stopwatch since_saved_;
  std::int64_t queue_limit_ = 1;
};

}  // namespace headrace::particles
