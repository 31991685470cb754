// The jobs on a system, for rank 0 and for those that assist it.
#include <climits>

#include "particles/dynamics/runner.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {
namespace {

enum class Job : std::uint8_t { energy, md };

/// A topology stays on rank 0.
RankTeam team_for(Context& context, const System& system) {
  return {context, context.options().ranks, system.amber ? 1 : INT_MAX};
}

template <class Settings>
std::optional<JointJob> brief(Context& context, Job job, const System& system, const Settings& settings) {
  return system.amber ? std::nullopt
                      : brief_others(context, [&] { return kernel::to_bytes(job, system, settings); });
}

Executor& executor_for(Context& context, const System& system, const Plan& plan) {
  return context.choose(cost_of(system, static_cast<double>(plan.steps_before(plan.stages.size())) + 5));
}

EnergyResult evaluate(Context& context, const System& system, Precision precision) {
  const RankTeam team = team_for(context, system);
  Executor& executor = context.choose(cost_of(system, system.amber ? 10 : 3));
  const double skin = 0.01 * (system.lennard_jones ? system.lennard_jones->cutoff : 1);
  Engine engine(team, executor, system, {precision, skin, Constraints::none, 1e-6});
  try {
    engine.load({.positions = system.positions, .velocities = system.velocities});
    if (system.amber) {
      engine.move({});  // It places the sites without mass.
      engine.catch_up();
    }
    engine.compute_any();
    engine.look({});
    const Totals totals = engine.totals();
    EnergyResult result{.device = executor.device(),
                        .terms = engine.terms_of(totals),
                        .forces = engine.forces(),
                        .kinetic = totals[kinetic_total]};
    std::copy_n(&totals[virial_total], result.virial.size(), result.virial.begin());
    for (const Term& term : result.terms) {
      result.energy += term.energy;
    }
    return result;
  } catch (const Mishap& mishap) {
    throw InputError(mishap.describe(system));
  }
}

}  // namespace

EnergyResult energy(Context& context, const System& system, const EnergyOptions& options) {
  check_system(system);
  const std::optional<JointJob> joint = brief(context, Job::energy, system, options.precision);
  return evaluate(context, system, options.precision);
}

MdResult md(Context& context, const System& system, const MdOptions& options) {
  check_system(system);
  const Plan plan = plan_of(system, options);
  System own = system;
  if (plan.hydrogen_mass) {
    repartition(own, *plan.hydrogen_mass);
  }
  Executor& executor = executor_for(context, own, plan);
  Records records(own, plan, options, executor);
  if (own.amber && context.options().ranks != nullptr && context.options().ranks->place().size > 1) {
    records.folder().warn("AMBER's force fields run on rank 0 alone");
  }
  const std::optional<JointJob> joint = brief(context, Job::md, own, plan);
  const RankTeam team = team_for(context, own);
  MdResult result = Runner(team, executor, own, plan, &records).run(options.seed);
  own.positions = std::move(result.system.positions);
  own.velocities = std::move(result.system.velocities);
  own.cell = result.system.cell;
  result.system = std::move(own);
  records.finish(result);
  return result;
}

void assist(Context& context) {
  await_briefs(context, [&](kernel::MessageReader& message) {
    const Job job = message.take<Job>();
    System system;
    kernel::get(message, system);
    if (job == Job::energy) {
      evaluate(context, system, message.take<Precision>());
      return;
    }
    Plan plan;
    kernel::get(message, plan);
    const RankTeam team = team_for(context, system);
    Runner(team, executor_for(context, system, plan), system, plan, nullptr).run(std::nullopt);
  });
}

}  // namespace headrace::particles
