#include <fmt/core.h>
#include <nanobind/nanobind.h>

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "frame/keywords.hpp"
#include "frame/points.hpp"
#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "headrace/terrain/fill.hpp"
#include "headrace/terrain/grid.hpp"
#include "terrain/rasters.hpp"

namespace headrace::python {
namespace {

using namespace terrain;

nb::dict figures_of(std::initializer_list<std::pair<const char*, nb::object>> figures, Device device) {
  nb::dict all;
  for (const auto& [name, value] : figures) {
    all[name] = value;
  }
  all["device"] = to_str(to_string(device));
  return all;
}

Holes holes_of(const Keywords& keywords) {
  return keywords.choice<Holes>("holes", {{"ignore", Holes::ignore}, {"outlet", Holes::outlet}});
}

nb::dict fill_dem(Session& session, const Array& heights, const nb::dict& place, const Array& filled,
                  nb::dict keywords) {
  const FillOptions options{holes_of(Keywords(std::move(keywords)))};
  const io::RasterLayout layout = layout_of(place, heights);
  FillReport report;
  session.run(1e-7 * static_cast<double>(layout.cells()), [&](Context& context) {
    report = with_real_type(heights, [&]<class T>(T) {
      return fill<T>(context, {heights.view<T>(), layout, heights.memory()}, filled.writable_view<T>(),
                     options);
    });
  });
  return figures_of({{"cells_raised", nb::cast(report.cells_raised)},
                     {"total_raise", nb::cast(report.total_raise)},
                     {"largest_raise", nb::cast(report.largest_raise)},
                     {"cells_cut_off", nb::cast(report.cells_cut_off)}},
                    report.device);
}

AccumulateOptions flow_options(const Keywords& keywords) {
  AccumulateOptions options{
      .method = keywords.choice<FlowMethod>("method", {{"d8", FlowMethod::d8}, {"mfd", FlowMethod::mfd}}),
      .exponent = keywords.number("exponent"),
      .fill = !keywords.flag("no_fill"),
      .holes = holes_of(keywords),
      .units = keywords.choice<FlowUnits>(
          "units", {{"cells", FlowUnits::cells}, {"area", FlowUnits::area}, {"sca", FlowUnits::sca}}),
      .planar = keywords.flag("planar"),
      .stream_threshold = keywords.number_if_given("streams").value_or(0),
      .algorithm = keywords.choice<FlowAlgorithm>("algorithm", {{"auto", FlowAlgorithm::automatic},
                                                                {"chains", FlowAlgorithm::chains},
                                                                {"indegree", FlowAlgorithm::indegree},
                                                                {"matrix", FlowAlgorithm::matrix}})};
  if (keywords.has("directions")) {
    options.codes = keywords.choice<DirectionCodes>(
        "directions", {{"esri", DirectionCodes::esri}, {"taudem", DirectionCodes::taudem}});
  }
  return options;
}

template <class T>
View<T> output_if_wanted(const nb::dict& outputs, const char* name) {
  return outputs.contains(name) ? nb::cast<const Array&>(outputs[name]).writable_view<T>() : View<T>();
}

nb::dict accumulate_dem(Session& session, const Array& heights, const nb::dict& place, const Array* weights,
                        const nb::dict& weights_place, const nb::dict& outputs, nb::dict keywords) {
  AccumulateOptions options = flow_options(Keywords(std::move(keywords)));
  const io::RasterLayout layout = layout_of(place, heights);
  if (weights != nullptr) {
    layout.check_same_cells(layout_of(weights_place, *weights), "weights");
    options.weights = weights->view<double>();
  }
  const FlowRasters rasters{
      output_if_wanted<double>(outputs, "values"), output_if_wanted<std::uint8_t>(outputs, "directions"),
      output_if_wanted<std::uint8_t>(outputs, "streams"), output_if_wanted<std::int32_t>(outputs, "basins")};
  const double seconds = options.algorithm == FlowAlgorithm::automatic
                             ? 3e-7 * static_cast<double>(layout.cells())
                             : Session::unknown_seconds;
  FlowReport report;
  session.run(seconds, [&](Context& context) {
    const bool moves = weights != nullptr && weights->memory() != heights.memory();
    if (moves && !heights.on_gpu()) {
      throw InputError("weights are on a GPU, and so the DEM must be too");
    }
    const Buffer<double> moved = moves ? Buffer<double>(context.gpu(), options.weights) : Buffer<double>();
    options.weights = moves ? moved.view() : options.weights;
    report = with_real_type(heights, [&]<class T>(T) {
      return accumulate<T>(context, {heights.view<T>(), layout, heights.memory()}, rasters, options);
    });
  });
  return figures_of({{"max", nb::cast(report.max)},
                     {"sum", nb::cast(report.sum)},
                     {"outlets", nb::cast(report.outlets)},
                     {"pits", nb::cast(report.pits)},
                     {"outflow", nb::cast(report.outflow)},
                     {"blurred_weights", nb::cast(report.blurred_weights)},
                     {"looks_like_degrees", nb::cast(layout.looks_like_degrees())}},
                    report.device);
}

std::optional<std::array<double, 2>> pair_of(const Keywords& keywords, const char* name) {
  if (!keywords.has(name)) {
    return std::nullopt;
  }
  const std::vector<double> numbers = keywords.numbers(name);
  if (numbers.size() != 2) {
    throw InputError(fmt::format("{} must be two numbers, not {}", name, numbers.size()));
  }
  return std::array{numbers[0], numbers[1]};
}

GridAlgorithm algorithm_of(const Keywords& keywords) {
  return keywords.has("algorithm") ? GridAlgorithm::parse(keywords.text("algorithm")) : GridAlgorithm();
}

nb::tuple plan(Session& session, const Array& points, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const GridAlgorithm algorithm = algorithm_of(keywords);
  GridRequest request{
      pair_of(keywords, "txe"), pair_of(keywords, "tye"), {}, keywords.number_if_given("resolution")};
  if (const auto size = pair_of(keywords, "outsize")) {
    for (const double cells : *size) {
      if (!(cells >= 1 && cells <= INT32_MAX) || cells != std::floor(cells)) {
        throw InputError(fmt::format("outsize must be whole numbers from 1 up, not {}", cells));
      }
    }
    request.size = {{static_cast<std::int64_t>((*size)[0]), static_cast<std::int64_t>((*size)[1])}};
  }
  io::RasterLayout layout;
  session.run(Session::unknown_seconds,
              [&](Context& context) { layout = plan_grid(context, points_of(points), request); });
  return nb::make_tuple(nb::make_tuple(layout.height, layout.width),
                        to_place(layout, {.nodata = algorithm.nodata}), to_list(algorithm.notes));
}

nb::dict grid_points(Session& session, const Array& points, const nb::dict& place, const Array& cells,
                     nb::dict keywords) {
  const Weighting weighting = algorithm_of(Keywords(std::move(keywords))).weighting;
  const io::RasterLayout layout = layout_of(place, cells);
  GridReport report;
  session.run(Session::unknown_seconds, [&](Context& context) {
    report = grid(context, points_of(points), layout, cells.writable_view<double>(), weighting);
  });
  return figures_of(
      {{"min", nb::cast(report.min)}, {"max", nb::cast(report.max)}, {"mean", nb::cast(report.mean)}},
      report.device);
}

}  // namespace

void bind_terrain(nb::module_& module) {
  using nb::literals::operator""_a;
  bind_rasters(module);
  module.def("fill", fill_dem, "session"_a, "heights"_a, "place"_a, "filled"_a, "keywords"_a);
  module.def("accumulate", accumulate_dem, "session"_a, "heights"_a, "place"_a, "weights"_a.none(),
             "weights_place"_a, "outputs"_a, "keywords"_a);
  module.def("plan_grid", plan, "session"_a, "points"_a, "keywords"_a);
  module.def("grid", grid_points, "session"_a, "points"_a, "place"_a, "cells"_a, "keywords"_a);
}

}  // namespace headrace::python
