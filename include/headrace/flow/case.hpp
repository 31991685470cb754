// An incompressible flow in a box, in physical units, for either of two solvers. docs/flow/cases.md has the
// format of its file, whose keys are named as the members here.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/fields.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::flow {

/// In two dimensions z is not used.
using Vector = std::array<double, 3>;

struct Boundary {
  enum class Type : std::uint8_t { wall, slip, periodic, inlet, outlet };

  Type type = Type::wall;
  Vector velocity{};       ///< Of a wall or an inlet.
  bool parabolic = false;  ///< Then `velocity` is the peak.

  HEADRACE_FIELDS(type, velocity, parabolic)
};

/// It is at rest.
struct Obstacle {
  enum class Shape : std::uint8_t { sphere, cylinder, box, mesh, mask };

  std::string name{};
  Shape shape = Shape::sphere;  ///< In two dimensions a sphere is a circle.
  Vector center{};
  double radius = 0;
  int axis = 2;  ///< Of a cylinder, which has no ends.
  Vector min{};  ///< A box's corners.
  Vector max{};
  std::vector<double> triangles{};  ///< Nine numbers for each, of a closed surface.
  /// Not 0 where it is solid, with x the fastest. It is stretched over the domain.
  std::vector<std::uint8_t> mask{};
  std::array<int, 3> mask_cells{1, 1, 1};

  HEADRACE_FIELDS(name, shape, center, radius, axis, min, max, triangles, mask, mask_cells)
};

struct CaseOutput {
  double every = 0;         ///< Between rows of the history. 0: a fiftieth of the time to cross the domain.
  double fields_every = 0;  ///< Between snapshots. 0: none.
  std::optional<double> average_from{};
  std::vector<Vector> probes{};

  HEADRACE_FIELDS(every, fields_every, average_from, probes)
};

struct LbmSettings {
  enum class Collision : std::uint8_t { trt, bgk };

  Collision collision = Collision::trt;
  double smagorinsky = 0;
  double speed = 0.1;  ///< The most cells that the case's fastest given speed covers in a step.

  HEADRACE_FIELDS(collision, smagorinsky, speed)
};

struct Case {
  int dimensions = 2;
  Vector origin{};
  Vector size{1, 1, 1};
  std::array<int, 3> cells{1, 1, 1};

  double viscosity = 0;  ///< Kinematic.
  double density = 1;
  Vector acceleration{};
  Vector initial_velocity{};
  /// If it is not empty it replaces that: each component at the centres of all cells, with x the fastest.
  std::vector<double> initial_field{};

  std::array<std::array<Boundary, 2>, 3> boundaries{};  ///< The low and the high side of each axis.
  std::vector<Obstacle> obstacles{};

  double end = 0;
  double ramp = 0;  ///< The time in which the boundaries' velocities rise from 0.
  double cfl = 0.8;
  double reference_speed = 0;  ///< For coefficients, and for a flow that only `acceleration` drives.
  double reference_length = 0;
  double reference_area = 0;  ///< 0: the length, or in three dimensions its square.
  CaseOutput output{};
  LbmSettings lbm{};

  std::vector<std::filesystem::path> files{};  ///< Those that it was read from.

  // All but the end and the files, which a resumed run may change.
  HEADRACE_FIELDS(dimensions, origin, size, cells, viscosity, density, acceleration, initial_velocity,
                  initial_field, boundaries, obstacles, ramp, cfl, reference_speed, reference_length,
                  reference_area, output, lbm)
};

/// Each setting is `key=value`, as in `grid.cells=[64,64]`. Throws InputError with the file, line and key.
Case read_case(const std::filesystem::path& path, const std::vector<std::string>& settings = {});
/// The same from text. Files that it names are looked for beside `path`.
Case parse_case(std::string_view text, const std::filesystem::path& path,
                const std::vector<std::string>& settings = {});

struct CaseOptions {
  /// `mixed` has fields of floats. By default `lbm` has those, and `incompressible` doubles.
  std::optional<Precision> precision{};
  std::vector<Vector> samples{};  ///< Points at which the last fields are wanted.
  RunOptions run{};
};

/// At the centres of the cells, with x the fastest. Within obstacles they are 0.
struct FlowFields {
  std::vector<std::vector<double>> velocity{};  ///< For each dimension.
  std::vector<double> pressure{};
};

struct Load {
  std::string obstacle{};
  Vector force{};  ///< At the end. In two dimensions it is for a depth of 1.
  // With a reference speed and length: the coefficients along x and y at the end,
  std::optional<double> drag{};
  std::optional<double> lift{};
  // and with `average_from` their greatest since then, and the lift's frequency if it has one.
  std::optional<double> max_drag{};
  std::optional<double> max_lift{};
  std::optional<double> strouhal{};
};

struct CaseResult : RunReport {
  FlowFields fields{};
  FlowFields means{};  ///< Empty unless the run has passed `average_from`.
  std::vector<std::uint8_t> solid{};
  Table history{};
  Table samples{};
  std::vector<Load> loads{};
  double max_speed = 0;

  std::optional<double> divergence{};       ///< From `incompressible`: the greatest in any cell at the end.
  std::optional<double> relaxation_time{};  ///< From `lbm`.
  std::optional<double> mach{};             ///< From `lbm`, of the greatest speed at the end.
};

/// The lattice Boltzmann method, D2Q9 or D3Q19. The cells must be square.
CaseResult lbm(Context& context, const Case& problem, const CaseOptions& options = {});
/// The projection method on a staggered grid.
CaseResult incompressible(Context& context, const Case& problem, const CaseOptions& options = {});

/// The speed, in three dimensions on the plane at half of z.
io::Figure draw_speed(CpuExecutor& cpu, const Case& problem, const CaseResult& result);

}  // namespace headrace::flow
