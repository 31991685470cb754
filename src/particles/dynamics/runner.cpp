#include "particles/dynamics/runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/core/seed.hpp"
#include "particles/dynamics/conductivity.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {

Runner::Runner(const RankTeam& team, Executor& executor, const System& system, const Plan& plan,
               Records* records)
    : team_(&team),
      system_(&system),
      plan_(&plan),
      records_(records),
      engine_(team, executor, system, {plan.precision, plan.skin, plan.constraints, 5e-4}),
      saves_(records != nullptr && records->folder().saves()) {
  team.share(saves_);
}

/// True if the run resumes.
bool Runner::begin(std::optional<std::uint64_t> seed) {
  std::optional<std::string> saved = records_ != nullptr ? records_->begin() : std::nullopt;
  now_.seed = seed_or_new(seed);
  team_->share(saved, now_.seed);
  if (saved) {
    Snapshot snapshot;
    kernel::from_bytes(*saved, now_, snapshot);
    if (seed && *seed != now_.seed) {
      throw InputError(fmt::format("the checkpoint is of a run with the seed {}", now_.seed));
    }
    engine_.load(snapshot);
    return true;
  }
  engine_.load({.positions = system_->positions, .velocities = system_->velocities});
  now_.is_at_rest =
      std::ranges::all_of(system_->velocities, [](const Vector& velocity) { return velocity == Vector(); });
  if (system_->amber) {
    engine_.move({});
    engine_.catch_up();
    engine_.adopt(0);
  }
  return false;
}

/// A drift in the input is the user's, but it would count as a heat current. One that an earlier stage left
/// is noise.
bool Runner::starts_without_drift() const {
  return stage().conductivity != ConductivityMethod::none ||
         (now_.stage > 0 &&
          !Bath(*system_, plan_->stages[now_.stage - 1], engine_.rigging()).keeps_momentum());
}

void Runner::warm_up(const Bath& bath) {
  if (stage().temperature && (now_.is_at_rest || stage().thermostat == Thermostat::none)) {
    engine_.set_velocities(bath.draw_velocities(Random(now_.seed).branch(-2 - std::int64_t{now_.stage})));
    engine_.adopt(0);
    engine_.look({});
    const double drawn = bath.temperature_of(engine_.totals()[kinetic_total]);
    engine_.move({.keep = drawn > 0 ? std::sqrt(*stage().temperature / drawn) : 0});
    engine_.catch_up();
  } else if (bath.keeps_momentum() && !stage().minimises && starts_without_drift()) {
    engine_.look({});
    engine_.move({.drift = bath.drift_of(engine_.totals())});
    engine_.catch_up();
  }
  now_.is_at_rest = stage().minimises;
  if (now_.is_at_rest) {
    engine_.set_velocities(std::vector<Vector>(system_->size()));
  }
}

void Runner::save(bool is_finished) {
  if (saves_) {
    const Snapshot snapshot = engine_.save();
    if (records_ != nullptr) {
      records_->save(is_finished, plan_->steps_before(now_.stage) + now_.stage_step,
                     kernel::to_bytes(now_, snapshot));
    }
  }
  since_saved_.lap();
}

void Runner::pause_if_asked() {
  bool stops = false;
  bool is_due = saves_ && records_ != nullptr &&
                since_saved_.seconds() > records_->folder().options().checkpoint_seconds;
  try {
    if (records_ != nullptr) {
      const auto done = static_cast<double>(plan_->steps_before(now_.stage) + now_.stage_step);
      team_->context().checkpoint(stage().minimises ? "minimising" : "stepping",
                                  done / static_cast<double>(plan_->steps_before(plan_->stages.size()) + 1));
    }
  } catch (const Cancelled&) {
    stops = true;
  }
  team_->share(stops, is_due);
  if (stops || is_due) {
    save(false);
  }
  if (stops) {
    throw Cancelled();
  }
}

void Runner::add_row(const Bath& bath, const Totals& totals) {
  result_.terms = engine_.terms_of(totals);
  double potential = 0;
  for (const Term& term : result_.terms) {
    potential += term.energy;
  }
  const Cell& cell = engine_.cell();
  const double kinetic = totals[kinetic_total];
  const double unless_free = cell.is_free() ? NAN : 1;
  if (records_ != nullptr) {
    records_->add_row({now_.stage + 1.0, static_cast<double>(step()), time(), bath.temperature_of(kinetic),
                       potential, kinetic, potential + kinetic,
                       unless_free * dot(bath.pressure_of(totals, cell), {1, 1, 1}) / 3,
                       unless_free * cell.volume(), unless_free * bath.density_of(cell)});
  }
}

void Runner::minimise(const Bath& bath) {
  const double longest =
      0.1 * (system_->lennard_jones ? std::ranges::max(system_->lennard_jones->sigma) / 2 : 1);
  for (;; ++now_.stage_step) {
    pause_if_asked();
    engine_.compute_any();
    engine_.look(now_.fire.look());
    Totals totals = engine_.totals();
    result_.converged = engine_.largest_force() <= *stage().force_tolerance;
    const bool ends = result_.converged || now_.stage_step >= stage().steps;
    if (ends && &stage() == &plan_->stages.back()) {
      save(true);
    }
    if (ends || now_.stage_step == 0) {
      totals[kinetic_total] = 0;
      add_row(bath, totals);
    }
    if (ends) {
      now_.max_force = engine_.largest_force();
      return engine_.set_velocities(std::vector<Vector>(system_->size()));
    }
    engine_.move(now_.fire.next(totals, engine_.largest_force(), *stage().step, longest));
    engine_.catch_up();
  }
}

bool Runner::is_coupling_step(const Bath& bath) const {
  return step() % Plan::coupling_steps == 0 &&
         (bath.couples() || stage().conductivity != ConductivityMethod::none);
}

/// Computes the forces, records what is due, and returns the next move.
Move Runner::observe(const Bath& bath) {
  const bool has_row =
      step() % plan_->thermo_every == 0 || now_.stage_step == 0 || now_.stage_step == stage().steps;
  const bool couples = is_coupling_step(bath);
  const bool samples = couples && stage().conductivity != ConductivityMethod::none;
  const double level = now_.stage_step == 0 ? 0 : *stage().step / 2;
  engine_.compute(has_row || (couples && stage().barostat != Barostat::none), stage().drive);
  Move move = bath.plain_move(now_.stage_step, random());
  if (has_row || couples) {
    // Under a thermostat it is the velocities at half steps that have the temperature.
    engine_.look({.kick = stage().thermostat == Thermostat::none ? level : 0});
    if (samples) {
      engine_.add_heat_current(level);
    }
    const Totals totals = engine_.totals();
    if (has_row) {
      add_row(bath, totals);
    }
    if (samples) {
      now_.currents.push_back(
          {totals[heat_current_total], totals[heat_current_total + 1], totals[heat_current_total + 2]});
      now_.temperature_sum += bath.temperature_of(totals[kinetic_total]);
    }
    if (couples) {
      bath.couple(move, now_.stage_step, totals, engine_.cell());
    }
  }
  if (plan_->trajectory_every > 0 && step() == now_.next_frame) {
    now_.next_frame += plan_->trajectory_every;
    Frame frame{step(), time(), *stage().step, engine_.cell(), engine_.positions()};
    if (records_ != nullptr) {
      records_->add_frame(std::move(frame));
    }
  }
  return move;
}

void Runner::integrate(const Bath& bath) {
  const std::int64_t first = now_.stage_step;
  const Stopwatch clock;
  const auto is_plain = [&] {
    return now_.stage_step < stage().steps && step() % plan_->thermo_every != 0 && !is_coupling_step(bath) &&
           (plan_->trajectory_every == 0 || step() != now_.next_frame);
  };
  while (now_.stage_step < stage().steps) {
    pause_if_asked();
    const Stopwatch batch;
    engine_.move(observe(bath));
    const std::int64_t end = now_.stage_step + std::min(engine_.moves_to_queue(), queue_limit_);
    for (++now_.stage_step; now_.stage_step < end && is_plain(); ++now_.stage_step) {
      engine_.compute(false, stage().drive);
      engine_.move(bath.plain_move(now_.stage_step, random()));
    }
    now_.stage_step -= engine_.catch_up();
    // A request to stop is heeded between batches.
    queue_limit_ =
        batch.seconds() < 0.05 ? std::min<std::int64_t>(queue_limit_ + 8, 512) : queue_limit_ / 2 + 1;
  }
  result_.steps_per_second = static_cast<double>(now_.stage_step - first) / clock.seconds();
  result_.time_per_second = result_.steps_per_second * *stage().step;
  if (&stage() == &plan_->stages.back()) {
    save(true);
  }
  observe(bath);
  engine_.adopt(now_.stage_step == 0 ? 0 : *stage().step / 2);
  result_.converged = true;
}

void Runner::run_stages(bool resumes) {
  for (;; resumes = false) {
    const Bath bath(*system_, stage(), engine_.rigging());
    engine_.restrain(
        stage().restrained.empty() ? std::vector<std::uint8_t>() : select_atoms(*system_, stage().restrained),
        stage().restraint);
    if (!resumes) {
      warm_up(bath);
    }
    stage().minimises ? minimise(bath) : integrate(bath);
    if (&stage() == &plan_->stages.back()) {
      return;
    }
    now_ = {now_.seed,       now_.stage + 1,  0,  step(),        time(),
            now_.next_frame, now_.is_at_rest, {}, now_.max_force};
  }
}

void Runner::fail(const Mishap& mishap) const {
  const std::int64_t within = std::max<std::int64_t>(now_.stage_step - mishap.moves_ago, 0);
  const std::string cause = mishap.describe(*system_);
  if (within == 0 && now_.stage == 0 && mishap.kind == Fault::overlap) {
    throw InputError(cause + " at step 0");
  }
  throw BlowUp(stage().minimises ? fmt::format("{} at step {} of the minimisation", cause, within)
                                 : fmt::format("{} at step {}; minimise first, or take a shorter step", cause,
                                               now_.earlier_steps + within));
}

MdResult Runner::run(std::optional<std::uint64_t> seed) {
  try {
    run_stages(begin(seed));
  } catch (const Mishap& mishap) {
    fail(mishap);
  }
  result_.system.positions = engine_.positions();
  result_.system.velocities = engine_.velocities();
  result_.system.cell = engine_.cell();
  result_.device = engine_.executor().device();
  result_.seed = now_.seed;
  result_.steps = step();
  result_.time = time();
  result_.max_force = now_.max_force;
  if (!now_.currents.empty()) {
    const double temperature = now_.temperature_sum / static_cast<double>(now_.currents.size());
    result_.conductivity =
        conductivity_of(now_.currents, stage(), engine_.cell(), plan_->thickness, temperature);
    const double wanted = stage().temperature.value_or(
        plan_->stages[std::max<std::size_t>(plan_->stages.size(), 2) - 2].temperature.value_or(temperature));
    if (records_ != nullptr && (temperature < 1 || std::abs(temperature - wanted) > 0.2 * wanted)) {
      records_->folder().warn(
          fmt::format("the conductivity is that at {:.0f} K, the mean while it was measured: give a "
                      "temperature, and equilibrate for some ps",
                      temperature));
    }
  }
  return std::move(result_);
}

}  // namespace headrace::particles
