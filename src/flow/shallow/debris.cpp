#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flow/shallow/solver.hpp"

namespace headrace::flow {
namespace {

using Law = Friction::Law;

/// Takes a law's parameters one by one, so that any that is left was not meant for it.
class Parameters {
 public:
  explicit Parameters(const Friction& friction) : left_(friction) {}

  double take(std::optional<double> Friction::* which, std::optional<double> by_default,
              bool may_be_zero = true) {
    const std::optional<double> given = std::exchange(left_.*which, std::nullopt);
    if (!given && !by_default) {
      throw InputError(fmt::format("the friction {} needs its {}", law_name(), name_of(which)));
    }
    const double value = given ? *given : *by_default;
    if (!std::isfinite(value) || value < 0 || (value == 0 && !may_be_zero)) {
      throw InputError(fmt::format("the {} is {}, and must be {}", name_of(which), value,
                                   may_be_zero ? "0 or more" : "above 0"));
    }
    return value;
  }

  void require_all_taken() const {
    for (const auto& [which, name] : names) {
      if (left_.*which) {
        throw InputError(fmt::format("the friction {} has no {}", law_name(), name));
      }
    }
  }

 private:
  static constexpr std::array<std::pair<std::optional<double> Friction::*, std::string_view>, 11> names{
      {{&Friction::mu, "mu"},
       {&Friction::xi, "xi"},
       {&Friction::density, "density"},
       {&Friction::yield_stress, "yield stress"},
       {&Friction::viscosity, "viscosity"},
       {&Friction::resistance, "resistance"},
       {&Friction::manning, "Manning's n"},
       {&Friction::rs0, "Rs0"},
       {&Friction::kappa, "kappa"},
       {&Friction::roughness, "roughness"},
       {&Friction::b, "B"}}};

  static std::string_view name_of(std::optional<double> Friction::* which) {
    return std::ranges::find_if(names, [&](const auto& entry) { return entry.first == which; })->second;
  }
  std::string_view law_name() const {
    return std::array{"voellmy", "coulomb", "samosat", "obrien"}.at(static_cast<int>(left_.law));
  }

  Friction left_;
};

std::pair<Resistance<double>, double> resistance_and_density(const Friction& friction) {
  const auto default_if = [&](Law law, double value) {
    return friction.law == law ? std::optional(value) : std::nullopt;
  };
  Parameters given(friction);
  const bool is_mud = friction.law == Law::obrien;
  const double density = given.take(&Friction::density, is_mud ? 2000 : 200, false);
  Resistance<double> law{
      .mu = given.take(&Friction::mu, is_mud ? 0 : default_if(Law::samosat, 0.22)),
      .yield = given.take(&Friction::yield_stress, is_mud ? std::nullopt : std::optional(0.0)) / density};
  if (friction.law == Law::voellmy) {
    law.turbulent = gravity / given.take(&Friction::xi, 2000, false);
  } else if (friction.law == Law::samosat) {
    law.rs0 = given.take(&Friction::rs0, 0.222);
    law.kappa = given.take(&Friction::kappa, 0.43, false);
    law.roughness = given.take(&Friction::roughness, 0.05, false);
    law.b = given.take(&Friction::b, 4.13, false);
  } else if (is_mud) {
    law.viscous = given.take(&Friction::viscosity, std::nullopt) * given.take(&Friction::resistance, 24) /
                  (8 * density);
    law.manning = gravity * std::pow(given.take(&Friction::manning, 0.05), 2);
  }
  given.require_all_taken();
  return {law, density};
}

std::vector<double> vertical(const Terrain& terrain, const CellValues& thickness) {
  std::vector<double> depth(terrain.bed.size());
  for (std::int64_t cell = 0; cell < std::ssize(depth); ++cell) {
    depth[cell] = thickness.at(cell) > 0 && !std::isnan(terrain.bed[cell])
                      ? thickness.at(cell) / cosine_at(terrain, cell)
                      : 0;
  }
  return depth;
}

ShallowProblem problem_of(const Terrain& terrain, const DebrisOptions& options) {
  check_terrain(terrain, "the terrain");
  check_options(terrain, options);
  check_values(terrain, {0, options.release}, "the release's thickness", true);
  check_values(terrain, options.erodible, "the erodible thickness", true);
  check_values(terrain, {options.entrainment}, "the rate of entrainment", false);
  if (!(options.stop_energy >= 0 && options.stop_energy < 1)) {
    throw InputError(fmt::format("the share of the energy to stop at is {}, and must be from 0 to below 1",
                                 options.stop_energy));
  }
  if (std::ranges::any_of(options.openings,
                          [](const Opening& opening) { return opening.kind > Opening::Kind::free; })) {
    throw InputError("for debris an edge is a wall or free");
  }
  const bool erodes = options.erodible.everywhere > 0 || !options.erodible.cells.empty();
  ShallowProblem problem{.terrain = terrain,
                         .depth = vertical(terrain, {0, options.release}),
                         .is_debris = true,
                         .bounds = {0, erodes ? vertical(terrain, options.erodible) : std::vector<double>()},
                         .entrainment = options.entrainment,
                         .stop_energy = options.stop_energy,
                         .options = static_cast<const ShallowOptions&>(options)};
  if (largest_of(problem.depth) == 0) {
    throw InputError("the release has no thickness on any cell of the terrain");
  }
  return problem;
}

/// Whether it has met an edge that is not free, other than where it began.
bool has_met_wall(const ShallowProblem& problem, const std::vector<double>& peak) {
  const auto along = openings_along(problem.terrain, problem.options.openings);
  for (int side = 0; side < 4; ++side) {
    for (std::int64_t place = 0; place < std::ssize(along[side]); ++place) {
      const std::int64_t cell = cell_along(problem.terrain.layout, side, place);
      if (along[side][place] == nullptr && peak[cell] > counted_depth && problem.depth[cell] == 0) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

DebrisResult debris(Context& context, const Terrain& terrain, const DebrisOptions& options) {
  ShallowProblem problem = problem_of(terrain, options);
  double density = 0;
  std::tie(problem.resistance, density) = resistance_and_density(options.friction);
  DebrisResult result;
  solve_shallow(context, problem, [&](ShallowOutcome& outcome, const Folder& folder) {
    std::swap<ShallowResult>(result, outcome);
    result.entrained = outcome.exchanged;
    result.has_stopped = outcome.has_stopped;
    result.peak_thickness = thickness_from(terrain, std::move(outcome.peak_depth));
    result.deposit = thickness_from(terrain, std::move(outcome.depth));
    std::ranges::transform(result.peak_speed, std::back_inserter(result.peak_pressure),
                           [&](double speed) { return density * speed * speed; });
    result.max_thickness = largest_of(result.peak_thickness);
    result.max_pressure = largest_of(result.peak_pressure);
    result.area = terrain.layout.cell_width * terrain.layout.cell_height *
                  static_cast<double>(std::ranges::count_if(
                      result.peak_thickness, [](double value) { return value > counted_depth; }));
    if (!result.has_stopped) {
      folder.warn(
          fmt::format("the flow is still moving at the end, {:g} s, so the deposit is only where it is then",
                      result.time));
    }
    if (result.max_speed == 0) {
      folder.warn("the release has not moved: friction holds it, or it is thinner than the wet depth");
    }
    if (has_met_gap(problem, result.peak_thickness) || has_met_wall(problem, result.peak_thickness)) {
      folder.warn("the flow has met the terrain's edge or cells without data, which held it back as walls");
    }
    for (const auto& [name, cells] : {std::pair("peak_thickness.tif", &result.peak_thickness),
                                      {"peak_speed.tif", &result.peak_speed},
                                      {"peak_pressure.tif", &result.peak_pressure},
                                      {"deposit.tif", &result.deposit},
                                      {"arrival_time.tif", &result.arrival}}) {
      write_raster(context.cpu(), folder, problem, name, *cells);
    }
  });
  return result;
}

}  // namespace headrace::flow
