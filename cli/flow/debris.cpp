#include <fmt/core.h>

#include <memory>

#include "flow/commands.hpp"
#include "flow/terrain_flags.hpp"
#include "frame/values.hpp"

namespace headrace::cli {
namespace {

using Law = flow::Friction::Law;

constexpr Choices<Law, 4> laws{{{"voellmy", Law::voellmy},
                                {"coulomb", Law::coulomb},
                                {"samosat", Law::samosat},
                                {"obrien", Law::obrien}}};

template <class Target>
Flag number_flag(const std::string& name, const std::string& help, const std::string& by_default,
                 Target& target) {
  return {
      .name = name, .value = "X", .help = help, .by_default = by_default, .set = store(target, parse_number)};
}

class Debris : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Runs a mass down a steep terrain until it stops. Thicknesses are normal to the slope, and all "
            "is in SI units. The "
            "folder gets peak_thickness.tif, peak_speed.tif, peak_pressure.tif, deposit.tif, "
            "arrival_time.tif and balance.csv.",
        .groups = {flow_group(), friction_group(), terrain_.records_group(),
                   run_.group("the peak thickness", "double")},
        .examples = {
            "headrace flow debris --dem examples/flow/gully.asc --release examples/flow/slab.json --mu 0.2"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (release_.empty()) {
      throw UsageError("--release is required");
    }
    if (entrainment_ && erodible_.empty()) {
      throw UsageError("--entrainment needs --erodible, the thickness that can be taken up");
    }
    options_.entrainment = entrainment_.value_or(options_.entrainment);
    options_.precision = run_.precision.value_or(Precision::full);
    const flow::Terrain& terrain = terrain_.read(invocation);
    std::vector<std::string> notes;
    options_.release = flow::read_thickness(invocation.cpu(), terrain,
                                            terrain_.inputs().emplace_back(release_), thickness_, notes);
    if (const std::optional<double> number = erodible_.empty() ? 0 : io::to_number<double>(erodible_)) {
      options_.erodible.everywhere = *number;
    } else {
      options_.erodible.cells = flow::read_thickness(invocation.cpu(), terrain,
                                                     terrain_.inputs().emplace_back(erodible_), {}, notes);
    }
    invocation.warn(notes);
    terrain_.begin(invocation, run_);
    const flow::DebrisResult result = flow::debris(invocation.begin_compute(), terrain, options_);
    run_.end(invocation, result, [&] {
      return flow::draw_depth(invocation.cpu(), terrain, result.peak_thickness, 0.1,
                              "Peak thickness over 0.1 m", "thickness (m)");
    });
    Figures& figures = invocation.figures();
    add_figures(figures, result);
    figures.add("max_thickness", result.max_thickness);
    figures.add("max_pressure", result.max_pressure);
    figures.add("area", result.area);
    figures.add("entrained", result.entrained);
    figures.add("stopped", result.has_stopped);
    invocation.narrate(fmt::format(
        "{} at t = {:.4g} s after {} steps: peak thickness {:.3g} m, speed {:.3g} m/s, pressure {:.3g} kPa\n"
        "area {:.0f} m2; volume {:.7g} m3, of {:.7g} at first\n",
        result.has_stopped ? "stopped" : "still moving", result.time, result.steps, result.max_thickness,
        result.max_speed, result.max_pressure / 1000, result.area, result.volume_final,
        result.volume_initial));
    return ExitStatus::done;
  }

 private:
  FlagGroup flow_group() {
    FlagGroup group{
        .title = "The flow",
        .flags = {
            terrain_.dem_flag(),
            {.name = "--release",
             .value = "FILE",
             .help = "Polygons in a shapefile or GeoJSON, in the terrain's coordinates, or a raster",
             .by_default = "required",
             .set = store(release_)},
            number_flag("--thickness", "Of the release",
                        "each polygon's field 'thickness', or the raster's values", thickness_),
            {.name = "--erodible",
             .value = "FILE",
             .help = "The thickness that can be entrained: polygons, a raster or a number",
             .by_default = "none",
             .set = store(erodible_)},
            number_flag("--entrainment",
                        "The thickness of that which is taken up for each metre that the flow moves", "0.01",
                        entrainment_),
            number_flag("--stop-energy", "End once the kinetic energy is down to this share of its peak",
                        "0.001", options_.stop_energy),
            {.name = "--until",
             .value = "TIME",
             .help = "The latest end",
             .by_default = "1h",
             .set = store(options_.until, parse_seconds)}}};
    std::ranges::move(terrain_.edge_flags(), std::back_inserter(group.flags));
    return group;
  }

  FlagGroup friction_group() {
    flow::Friction& friction = options_.friction;
    return {
        .title = "Friction",
        .flags = {
            {.name = "--friction",
             .value = "LAW",
             .help = "voellmy, coulomb, samosat or obrien",
             .by_default = "voellmy",
             .set = store(friction.law, one_of(laws))},
            number_flag("--mu", "The dry friction", "0.22 for samosat, 0 for obrien, and else required",
                        friction.mu),
            number_flag("--density", "In kg/m3", "2000 for obrien, and else 200", friction.density),
            number_flag("--yield-stress", "In Pa", "required for obrien, and else 0", friction.yield_stress),
            number_flag("--xi", "voellmy's turbulent friction, in m/s2", "2000", friction.xi),
            number_flag("--viscosity", "obrien's, in Pa s", "required for it", friction.viscosity),
            number_flag("--resistance", "obrien's laminar resistance, K", "24", friction.resistance),
            number_flag("--manning", "obrien's turbulent n", "0.05", friction.manning),
            number_flag("--rs0", "samosat's Rs0", "0.222", friction.rs0),
            number_flag("--kappa", "samosat's kappa", "0.43", friction.kappa),
            number_flag("--roughness", "samosat's R, in m", "0.05", friction.roughness),
            number_flag("--samosat-b", "samosat's B", "4.13", friction.b)}};
  }

  flow::DebrisOptions options_;
  TerrainFlags terrain_{options_};
  RunFlags run_;
  std::filesystem::path release_;
  std::optional<double> thickness_;
  std::string erodible_;
  std::optional<double> entrainment_;
};

}  // namespace

std::unique_ptr<Command> make_flow_debris() {
  return std::make_unique<Debris>();
}

}  // namespace headrace::cli
