#include "headrace/particles/nbody.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/fields.hpp"
#include "io/run_folder.hpp"
#include "particles/nbody/swarm.hpp"
#include "particles/system/checks.hpp"

namespace headrace::particles {
namespace {

constexpr io::CheckpointFormat format{.module = "nbody", .version = 1};

std::string describe(const Bodies& bodies, std::int64_t body) {
  return bodies.names.empty() ? fmt::format("body {}", body + 1)
                              : fmt::format("body {} ({})", body + 1, bodies.names[body]);
}

void check_bodies(const Bodies& bodies) {
  const std::size_t count = bodies.masses.size();
  if (count == 0 || count >= 1U << 30 || bodies.positions.size() != count ||
      bodies.velocities.size() != count || (!bodies.names.empty() && bodies.names.size() != count)) {
    throw InputError("there must be from 1 to 2^30 - 1 bodies, each with a mass, a position and a velocity");
  }
  for (std::int64_t body = 0; body < bodies.size(); ++body) {
    if (!(bodies.masses[body] >= 0 && bodies.masses[body] < 1e100 && square(bodies.positions[body]) < 1e120 &&
          square(bodies.velocities[body]) < 1e120)) {
      throw InputError(fmt::format("{} has a negative mass, or a value that is not finite or is beyond 1e60",
                                   describe(bodies, body)));
    }
  }
  if (std::ranges::max(bodies.masses) == 0) {
    throw InputError("no body has a mass");
  }
}

NbodyOptions settled(NbodyOptions options, const Bodies& bodies) {
  options.integrator = options.integrator.value_or(options.step ? Integrator::leapfrog : Integrator::hermite);
  if (options.integrator == Integrator::leapfrog ? !options.step || options.accuracy
                                                 : options.step.has_value()) {
    throw InputError("the leapfrog needs a step, and Hermite's scheme takes an accuracy instead");
  }
  if (!(options.until >= 0 && options.until < HUGE_VAL && options.softening >= 0 &&
        options.softening < HUGE_VAL)) {
    throw InputError("the end and the softening must be finite, and 0 or more");
  }
  const bool are_few = bodies.size() - std::ranges::count(bodies.masses, 0) <= 100;
  options.accuracy = options.accuracy.value_or(are_few && options.precision == Precision::full ? 0.003 : 0.1);
  if (!(options.accuracy >= 1e-4 && options.accuracy <= 1)) {
    throw InputError("the accuracy must be from 1e-4 to 1");
  }
  require_positive(options.gravity, "the constant of gravity");
  require_positive(options.step.value_or(1), "the step");
  require_positive(options.snapshot_every.value_or(1), "the time between snapshots");
  return options;
}

/// The places of the bodies, with those that have mass first.
std::vector<int> order_of(const Bodies& bodies) {
  std::vector<int> order(bodies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](int body) { return bodies.masses[body] > 0; });
  return order;
}

Bodies in_order(const Bodies& bodies, const std::vector<int>& order) {
  Bodies sorted;
  for (const int body : order) {
    sorted.masses.push_back(bodies.masses[body]);
    sorted.positions.push_back(bodies.positions[body]);
    sorted.velocities.push_back(bodies.velocities[body]);
  }
  return sorted;
}

/// Snapshots and the end are reached on a copy, so the steps do not depend on them.
template <class T>
class Orbits {
 public:
  Orbits(Context& context, Executor& executor, const Bodies& bodies, const NbodyOptions& options)
      : context_(&context),
        options_(&options),
        order_(order_of(bodies)),
        sorted_(in_order(bodies, order_)),
        swarm_(executor, sorted_, options, options.step ? Pull::acceleration : Pull::with_jerk),
        gauge_(executor, sorted_, options, Pull::potential),
        folder_(options.run),
        identity_{
            format,
            kernel::digest_of(kernel::to_bytes(bodies, options.gravity, options.softening, options.step,
                                               options.accuracy, options.precision, options.snapshot_every)),
            &executor},
        energies_(&folder_.open_series("energy.csv", {"time", "energy", "error"})),
        result_{.device = executor.device(), .bodies = bodies} {}

  NbodyResult run() {
    const std::vector<std::string> parts = folder_.open_checkpoint(identity_, options_->until);
    std::vector<Body> state;
    if (options_->run.resume) {
      kernel::from_bytes(parts.empty() ? "" : parts[0], result_.steps, result_.time, snapshots_,
                         energies_->values(), state);
      swarm_.load(state);
    }
    folder_.begin();
    if (!options_->run.resume) {
      start();
    }
    while (options_->snapshot_every && next_snapshot() < options_->until * (1 - 1e-12)) {
      advance(next_snapshot());
      record(next_snapshot(), swarm_.look_ahead(next_snapshot()));
    }
    advance(options_->until);
    save(true);
    record(options_->until, swarm_.look_ahead(options_->until));
    result_.time = options_->until;
    result_.pairs_per_second = pairs_ / seconds_;
    result_.energies = energies_->table();
    return std::move(result_);
  }

 private:
  double next_snapshot() const { return static_cast<double>(snapshots_) * *options_->snapshot_every; }

  void start() {
    std::vector<Body> state;
    state.reserve(sorted_.size());
    for (std::int64_t body = 0; body < sorted_.size(); ++body) {
      state.push_back({sorted_.positions[body], sorted_.velocities[body]});
    }
    const std::vector<Vector> potentials = record(0, state);
    swarm_.load(state);
    state = swarm_.look_ahead(0);
    // Higher derivatives are not known yet. The time of free fall stands in where the jerk is 0.
    for (std::size_t body = 0; body < state.size(); ++body) {
      const double fall = std::min(1 / std::sqrt(potentials[body].y), swarm_.time_scale());
      const double turn = length(state[body].acceleration) / length(state[body].jerk);
      state[body].step = std::exp2(std::floor(
          std::log2(*options_->accuracy / 4 * (turn < fall ? std::max(turn, fall / 1024) : fall))));
    }
    swarm_.load(state);
  }

  /// Returns the potentials.
  std::vector<Vector> record(double time, const std::vector<Body>& state) {
    gauge_.load(state);
    std::vector<Vector> potentials = gauge_.potentials(time);
    result_.energy = 0;
    for (std::size_t body = 0; body < state.size(); ++body) {
      const double specific = square(state[body].velocity) + potentials[body].x;
      if (!std::isfinite(specific) && time == 0) {
        throw InputError(fmt::format("{} is at the same place as another; move it, or give a softening",
                                     describe(result_.bodies, order_[body])));
      }
      if (!std::isfinite(specific)) {
        collide(static_cast<int>(body), time);
      }
      result_.energy += sorted_.masses[body] * specific / 2;
      result_.bodies.positions[order_[body]] = state[body].position;
      result_.bodies.velocities[order_[body]] = state[body].velocity;
    }
    result_.first_energy = energies_->values().empty() ? result_.energy : energies_->values()[1];
    result_.energy_error =
        result_.energy == result_.first_energy ? 0 : std::abs(result_.energy / result_.first_energy - 1);
    energies_->add(std::array{time, result_.energy, result_.energy_error});
    if (options_->snapshot_every) {
      folder_.write(fmt::format("bodies_{:04}.csv", snapshots_++),
                    [&](io::Output& output) { write_bodies(output, result_.bodies); });
    }
    return potentials;
  }

  [[noreturn]] void collide(int body, double time) const {
    throw NoResult(fmt::format("{} collides with another at t = {:.9g}; give a softening",
                               describe(result_.bodies, order_[body]), time));
  }

  /// False if the next step would pass the end.
  bool step(double end) {
    if (options_->step) {
      const double next = static_cast<double>(result_.steps + 1) * *options_->step;
      if (next > end * (1 + 1e-12)) {
        return false;
      }
      swarm_.step_all(result_.time = next);
    } else {
      const Agenda agenda = swarm_.schedule();
      if (agenda.stuck != Agenda().stuck) {
        collide(agenda.stuck, result_.time);
      }
      if (std::bit_cast<double>(agenda.time_bits) > end) {
        return false;
      }
      swarm_.step_due(agenda);
      result_.time = std::bit_cast<double>(agenda.time_bits);
    }
    ++result_.steps;
    return true;
  }

  void advance(double end) {
    for (bool goes_on = true; goes_on;) {
      const Stopwatch batch;
      const double before = swarm_.pairs();
      // About 20 ms of work.
      const double enough = result_.device.kind == Device::Kind::gpu ? 2e10 : 2e7;
      for (int steps = 0; goes_on && steps < 256 && swarm_.pairs() - before < enough; ++steps) {
        goes_on = step(end);
      }
      swarm_.wait();
      seconds_ += batch.seconds();
      pairs_ += swarm_.pairs() - before;
      try {
        context_->checkpoint("stepping", options_->until > 0 ? result_.time / options_->until : 1);
      } catch (const Cancelled&) {
        save(false);
        throw;
      }
      if (since_saved_.seconds() > options_->run.checkpoint_seconds) {
        save(false);
      }
    }
  }

  void save(bool is_finished) {
    if (folder_.saves()) {
      // A snapshot that a shorter run would not have is past that run's end.
      const double reached = std::max(result_.time, energies_->values().end()[-3]);
      folder_.save_checkpoint(
          identity_, is_finished, reached,
          {kernel::to_bytes(result_.steps, result_.time, snapshots_, energies_->values(), swarm_.save())});
    }
    since_saved_.lap();
  }

  Context* context_;
  const NbodyOptions* options_;
  std::vector<int> order_;
  Bodies sorted_;
  Swarm<T> swarm_;
  Swarm<double> gauge_;
  io::RunFolder folder_;
  io::RunIdentity identity_;
  io::Series* energies_;
  NbodyResult result_;
  std::int64_t snapshots_ = 0;
  double pairs_ = 0;
  double seconds_ = 0;
  Stopwatch since_saved_;
};

}  // namespace

NbodyResult nbody(Context& context, const Bodies& bodies, const NbodyOptions& options) {
  check_bodies(bodies);
  const NbodyOptions own = settled(options, bodies);
  const auto count = static_cast<double>(bodies.size());
  const double pairs = count * (count - static_cast<double>(std::ranges::count(bodies.masses, 0)));
  // Of Hermite's steps nothing is known beforehand, but that about one body in twenty is due at each.
  const double steps = own.step ? own.until / *own.step + 3 : 1e4;
  const double each = own.step ? pairs : pairs / 20;
  Executor& executor = context.choose({steps * each * 1e-9, steps * (3e-5 + each * 1e-12)});
  return own.precision == Precision::mixed ? Orbits<float>(context, executor, bodies, own).run()
                                           : Orbits<double>(context, executor, bodies, own).run();
}

}  // namespace headrace::particles
