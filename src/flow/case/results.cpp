#include "flow/case/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "flow/case/setting.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/map.hpp"

namespace headrace::flow {
namespace {

/// What a force is divided by to give its coefficient, or 0.
double reference_force(const Case& problem) {
  const double area = problem.reference_area > 0 ? problem.reference_area
                                                 : std::pow(problem.reference_length, problem.dimensions - 1);
  return problem.density * problem.reference_speed * problem.reference_speed * area / 2;
}

/// From the times at which it rises through the middle of its range, having been in its lowest quarter.
std::optional<double> frequency_of(std::span<const double> times, std::span<const double> values) {
  constexpr double least_swing = 1e-3;
  const auto [low, high] = std::ranges::minmax(values);
  const double middle = (low + high) / 2;
  std::vector<double> rises;
  bool was_low = false;
  for (std::size_t row = 0; row < values.size() && high - low > least_swing; ++row) {
    if (was_low && values[row] >= middle) {
      rises.push_back(std::lerp(times[row - 1], times[row],
                                (middle - values[row - 1]) / (values[row] - values[row - 1])));
    }
    was_low = values[row] < (was_low ? middle : (low + middle) / 2);
  }
  return rises.size() < 3
             ? std::nullopt
             : std::optional(static_cast<double>(rises.size() - 1) / (rises.back() - rises.front()));
}

void add_fields(Image& image, const FlowFields& fields, const std::string& suffix) {
  if (fields.pressure.empty()) {
    return;
  }
  image.quantities.push_back({"velocity" + suffix, {}});
  for (const std::vector<double>& component : fields.velocity) {
    image.quantities.back().components.emplace_back(view_of(component));
  }
  image.quantities.push_back({"pressure" + suffix, {view_of(fields.pressure)}});
}

}  // namespace

std::vector<std::string> field_names(const Case& problem, const std::string& prefix,
                                     const std::string& suffix) {
  std::vector<std::string> names;
  for (const char letter : std::string_view(problem.dimensions == 2 ? "uvp" : "uvwp")) {
    names.push_back(fmt::format("{}{}{}", prefix, letter, suffix));
  }
  return names;
}

std::vector<std::string> load_names(const Case& problem, const Obstacle& obstacle) {
  std::vector<std::string> names;
  for (const char letter : std::string_view("xyz", problem.dimensions)) {
    names.push_back(obstacle.name + "_f" + letter);
  }
  if (reference_force(problem) > 0) {
    names.insert(names.end(), {obstacle.name + "_drag", obstacle.name + "_lift"});
  }
  return names;
}

std::vector<double> load_values(const Case& problem, const double* force) {
  std::vector<double> values(force, force + problem.dimensions);
  if (reference_force(problem) > 0) {
    values.insert(values.end(), {force[0] / reference_force(problem), force[1] / reference_force(problem)});
  }
  return values;
}

std::vector<Load> loads_of(const Case& problem, const Table& history) {
  const std::vector<double> times = history.column("time");
  const std::size_t first =
      std::ranges::lower_bound(times, problem.output.average_from.value_or(HUGE_VAL)) - times.begin();
  std::vector<Load> loads;
  for (const Obstacle& obstacle : problem.obstacles) {
    const std::vector<std::string> names = load_names(problem, obstacle);
    Load& load = loads.emplace_back(Load{obstacle.name});
    for (int axis = 0; axis < problem.dimensions; ++axis) {
      load.force[axis] = history.column(names[axis]).back();
    }
    if (reference_force(problem) == 0) {
      continue;
    }
    const std::vector<double> drag = history.column(names[problem.dimensions]);
    const std::vector<double> lift = history.column(names.back());
    load.drag = drag.back();
    load.lift = lift.back();
    if (first == times.size()) {
      continue;
    }
    load.max_drag = std::ranges::max(std::span(drag).subspan(first));
    load.max_lift = std::ranges::max(std::span(lift).subspan(first));
    const std::optional<double> frequency =
        frequency_of(std::span(times).subspan(first), std::span(lift).subspan(first));
    if (frequency && problem.reference_length > 0) {
      load.strouhal = *frequency * problem.reference_length / problem.reference_speed;
    }
  }
  return loads;
}

std::vector<double> speeds_of(const FlowFields& fields) {
  std::vector<double> speeds(fields.pressure.size());
  for (std::size_t cell = 0; cell < speeds.size(); ++cell) {
    for (const std::vector<double>& component : fields.velocity) {
      speeds[cell] += component[cell] * component[cell];
    }
    speeds[cell] = std::sqrt(speeds[cell]);
  }
  return speeds;
}

void write_fields(io::Output& output, const Case& problem, const CaseResult& result, bool in_single) {
  Image image{.dimensions = problem.dimensions,
              .cells = problem.cells,
              .origin = problem.origin,
              .spacing = {spacing(problem, 0), spacing(problem, 1), spacing(problem, problem.dimensions - 1)},
              .in_single = in_single,
              .time = result.time};
  add_fields(image, result.fields, "");
  add_fields(image, result.means, "_mean");
  if (!problem.obstacles.empty()) {
    image.quantities.push_back({"solid", {view_of(result.solid)}});
  }
  write_image(output, image);
}

io::Figure draw_speed(CpuExecutor& cpu, const Case& problem, const CaseResult& result) {
  const std::int64_t columns = problem.cells[0];
  const std::int64_t rows = problem.cells[1];
  const std::vector<double> speeds = speeds_of(result.fields);
  if (std::ssize(speeds) != shape_of(problem).count() || result.solid.size() != speeds.size()) {
    throw InputError("the result is not of this case's grid");
  }
  std::vector<double> shown(columns * rows);
  for (std::int64_t place = 0; place < columns * rows; ++place) {
    const std::int64_t cell =
        (problem.cells[2] / 2 * rows + rows - 1 - place / columns) * columns + place % columns;
    shown[place] = result.solid[cell] != 0 ? NAN : speeds[cell];
  }
  const io::RasterLayout layout{columns,
                                rows,
                                problem.origin[0],
                                problem.origin[1] + problem.size[1],
                                spacing(problem, 0),
                                spacing(problem, 1)};
  const std::string plane =
      problem.dimensions == 2
          ? ""
          : fmt::format(", z = {:.4g}", position_of(problem, {0, 0, problem.cells[2] / 2})[2]);
  const View<const double> values = view_of(shown);
  return io::draw_map(cpu, {layout, values, values, io::MapTheme::field,
                            fmt::format("Speed at t = {:.6g}{}", result.time, plane), "speed"});
}

}  // namespace headrace::flow
