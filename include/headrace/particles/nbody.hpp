// Gravity between all pairs of bodies.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/no_result.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/output.hpp"
#include "headrace/io/run_options.hpp"
#include "headrace/io/table.hpp"
#include "headrace/particles/vector.hpp"

namespace headrace::particles {

struct Bodies {
  std::vector<double> masses{};  ///< A test particle has 0: it is pulled, and does not pull.
  std::vector<Vector> positions{};
  std::vector<Vector> velocities{};
  std::vector<std::string> names{};  ///< There may be none.

  HEADRACE_FIELDS(masses, positions, velocities, names)

  std::int64_t size() const { return std::ssize(masses); }
};

/// A table with the columns m, x, y, z, vx, vy and vz, and maybe name. Without a line of names, in that
/// order.
Bodies read_bodies(const std::filesystem::path& path,
                   const std::function<void(std::string_view)>& on_warning = {},
                   const Cancellation& cancellation = {});
void write_bodies(io::Output& output, const Bodies& bodies);

/// Plummer's sphere in Henon's units, at rest at the origin: the mass is 1, and the energy about -1/4.
Bodies plummer(std::int64_t count, std::uint64_t seed);

/// `hermite` is of fourth order, and gives each body a step of its own, which is a power of two.
enum class Integrator : std::uint8_t { hermite, leapfrog };

struct NbodyOptions {
  double until = 1;
  double gravity = 1;
  double softening = 0;                    ///< Plummer's length.
  std::optional<Integrator> integrator{};  ///< Leapfrog if there is a step.
  std::optional<double> step{};            ///< Leapfrog's.
  /// Hermite's step over a body's time scale: the root of Aarseth's eta. It is 0.003 for up to 100 bodies
  /// with mass in double precision, and otherwise 0.1.
  std::optional<double> accuracy{};
  /// `mixed` takes the pairs in single precision. The bodies' state and the energy are always double.
  Precision precision = Precision::full;
  /// The folder gets energy.csv, and with this a file of the bodies so often.
  std::optional<double> snapshot_every{};
  io::RunOptions run{};
};

struct NbodyResult {
  Device device = Device::cpu();
  std::int64_t steps = 0;  ///< Those in which any body moved.
  double time = 0;
  Bodies bodies{};
  double first_energy = 0;
  double energy = 0;
  double energy_error = 0;      ///< The change over the first energy's magnitude.
  double pairs_per_second = 0;  ///< Targets times sources, over the time of this call's steps.
  io::Table energies{};         ///< time, energy and error: at the start, at each snapshot and at the end.
};

/// Throws NoResult, naming the body and the time, if two collide.
NbodyResult nbody(Context& context, const Bodies& bodies, const NbodyOptions& options);

/// The bodies seen along z.
io::Figure draw_bodies(const NbodyResult& result);

}  // namespace headrace::particles
