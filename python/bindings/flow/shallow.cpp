#include "headrace/flow/shallow.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "flow/runs.hpp"
#include "frame/places.hpp"
#include "frame/results.hpp"

namespace headrace::python {
namespace {

using flow::Opening;

std::vector<double> values_of(const Array& cells) {
  const View<const double> values = cells.view<double>();
  return {values.begin(), values.end()};
}

/// Reads the keywords that floods and debris flows share. A raster is an array with its place.
class Arguments {
 public:
  Arguments(const nb::dict& given, flow::ShallowOptions& options)
      : given_(given), keywords_(given), run_(keywords_) {
    const auto [layout, bed] = raster("dem");
    terrain_ = {layout, bed};
    options.until = keywords_.number("until");
    for (const nb::handle each : given["openings"]) {
      options.openings.push_back(opening_of(nb::cast<nb::dict>(each)));
    }
    for (const nb::handle each : given["gauges"]) {
      options.gauges.push_back(
          {nb::cast<std::string>(each[0]), nb::cast<double>(each[1]), nb::cast<double>(each[2])});
    }
    options.gauge_every = keywords_.number_if_given("gauge_every").value_or(0);
    options.snapshot_every = keywords_.number_if_given("snapshot_every").value_or(0);
    options.wet_depth = keywords_.number("wet_depth");
    options.precision = run_.precision().value_or(Precision::full);
    options.run = run_.options();
  }

  const Keywords& keywords() const { return keywords_; }
  const flow::Terrain& terrain() const { return terrain_; }
  FlowRun& run() { return run_; }

  flow::CellValues cells(const char* name) {
    if (nb::isinstance<nb::bytes>(given_[name])) {
      return {0,
              flow::thickness_of(
                  terrain_, flow::read_polygons(keywords_.path(name)),
                  name == std::string_view("release") ? keywords_.number_if_given("thickness") : std::nullopt,
                  keywords_.path(name), run_.notes())};
    }
    if (!nb::isinstance<nb::tuple>(given_[name])) {
      return {keywords_.number_if_given(name).value_or(0)};
    }
    auto [layout, values] = raster(name);
    terrain_.layout.check_same_cells(layout, name);
    return {0, std::move(values)};
  }

  /// From a path, or from times and values.
  flow::TimeSeries series(const nb::dict& given) {
    const Keywords parts(given);
    return parts.has("path") ? flow::read_series(io::Input(parts.path("path")), run_.notes())
                             : flow::TimeSeries{parts.numbers("times"), parts.numbers("values")};
  }

  nb::dict figures(flow::ShallowResult& result, std::initializer_list<std::pair<const char*, double>> numbers,
                   std::initializer_list<std::pair<const char*, std::vector<double>*>> rasters) const {
    nb::dict all = run_.figures(result);
    for (const auto& list : {numbers,
                             {{"volume_initial", result.volume_initial},
                              {"volume_final", result.volume_final},
                              {"inflow", result.inflow},
                              {"outflow", result.outflow},
                              {"balance_error", result.balance_error},
                              {"max_speed", result.max_speed}}}) {
      for (const auto& [name, value] : list) {
        all[name] = value;
      }
    }
    for (const auto& list : {rasters,
                             {{"peak_speed", &result.peak_speed},
                              {"arrival", &result.arrival},
                              {"u", &result.u},
                              {"v", &result.v}}}) {
      for (const auto& [name, values] : list) {
        all[name] = to_array(std::move(*values), terrain_.layout.width);
      }
    }
    all["gauges"] = to_columns(result.gauges);
    all["balance"] = to_columns(result.balance);
    return all;
  }

 private:
  std::pair<io::RasterLayout, std::vector<double>> raster(const char* name) const {
    const auto pair = nb::cast<nb::tuple>(given_[name]);
    const auto& array = nb::cast<const Array&>(pair[0]);
    return {layout_of(nb::cast<nb::dict>(pair[1]), array), values_of(array)};
  }

  Opening opening_of(const nb::dict& given) {
    using enum Opening::Side;
    using enum Opening::Kind;
    const Keywords parts(given);
    return {
        parts.choice<Opening::Side>("side",
                                    {{"west", west}, {"east", east}, {"north", north}, {"south", south}}),
        parts.choice<Opening::Kind>(
            "edge", {{"wall", wall}, {"free", Opening::Kind::free}, {"stage", stage}, {"inflow", inflow}}),
        series(given), nb::cast<std::optional<std::array<double, 2>>>(given["span"])};
  }

  nb::dict given_;
  Keywords keywords_;
  FlowRun run_;
  flow::Terrain terrain_;
};

nb::dict run_flood(Session& session, const nb::dict& given) {
  constexpr double mm_an_hour = 1e-3 / 3600;
  flow::FloodOptions options;
  Arguments arguments(given, options);
  const flow::Terrain& terrain = arguments.terrain();
  const flow::CellValues depth = arguments.cells("depth");
  options.depth =
      depth.everywhere == 0 ? depth.cells : std::vector<double>(terrain.bed.size(), depth.everywhere);
  options.level = arguments.keywords().number_if_given("level");
  options.east_velocity = arguments.cells("east_velocity");
  options.north_velocity = arguments.cells("north_velocity");
  options.manning = arguments.cells("manning");
  options.infiltration = arguments.cells("infiltration");
  options.rain = arguments.series(nb::cast<nb::dict>(given["rain"]));
  options.infiltration.everywhere *= mm_an_hour;
  for (std::vector<double>* const rates : {&options.infiltration.cells, &options.rain.values}) {
    std::ranges::transform(*rates, rates->begin(), [](double rate) { return rate * mm_an_hour; });
  }
  for (const nb::handle each : given["points"]) {
    options.inflows.push_back({nb::cast<double>(each["x"]), nb::cast<double>(each["y"]),
                               arguments.series(nb::cast<nb::dict>(each))});
  }
  flow::FloodResult result;
  arguments.run().run(
      session, [&](Context& context) { result = flow::flood(context, terrain, options); },
      [&](CpuExecutor& cpu) {
        return flow::draw_depth(cpu, terrain, result.peak_depth, options.wet_depth, "Greatest depth",
                                "depth (m)");
      });
  return arguments.figures(
      result, {{"max_depth", result.max_depth}, {"rain", result.rain}, {"infiltration", result.infiltration}},
      {{"peak_depth", &result.peak_depth}, {"depth", &result.depth}});
}

flow::Friction friction_of(const Keywords& keywords) {
  using enum flow::Friction::Law;
  const auto given = [&](const char* name) { return keywords.number_if_given(name); };
  return {
      keywords.choice<flow::Friction::Law>(
          "friction", {{"voellmy", voellmy}, {"coulomb", coulomb}, {"samosat", samosat}, {"obrien", obrien}}),
      given("mu"),
      given("xi"),
      given("density"),
      given("yield_stress"),
      given("viscosity"),
      given("resistance"),
      given("manning"),
      given("rs0"),
      given("kappa"),
      given("roughness"),
      given("samosat_b")};
}

nb::dict run_debris(Session& session, const nb::dict& given) {
  flow::DebrisOptions options;
  Arguments arguments(given, options);
  const flow::Terrain& terrain = arguments.terrain();
  options.release = arguments.cells("release").cells;
  options.erodible = arguments.cells("erodible");
  options.friction = friction_of(arguments.keywords());
  options.entrainment = arguments.keywords().number("entrainment");
  options.stop_energy = arguments.keywords().number("stop_energy");
  flow::DebrisResult result;
  arguments.run().run(
      session, [&](Context& context) { result = flow::debris(context, terrain, options); },
      [&](CpuExecutor& cpu) {
        return flow::draw_depth(cpu, terrain, result.peak_thickness, 0.1, "Peak thickness over 0.1 m",
                                "thickness (m)");
      });
  nb::dict figures = arguments.figures(result,
                                       {{"max_thickness", result.max_thickness},
                                        {"max_pressure", result.max_pressure},
                                        {"area", result.area},
                                        {"entrained", result.entrained}},
                                       {{"peak_thickness", &result.peak_thickness},
                                        {"peak_pressure", &result.peak_pressure},
                                        {"deposit", &result.deposit}});
  figures["stopped"] = result.has_stopped;
  return figures;
}

}  // namespace

void bind_shallow(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("flood", run_flood, "session"_a, "keywords"_a);
  module.def("debris", run_debris, "session"_a, "keywords"_a);
  module.def(
      "has_polygons", [](const nb::bytes& path) { return flow::has_polygons(text_of(path)); }, "path"_a);
}

}  // namespace headrace::python
