#include <fmt/core.h>

#include <memory>

#include "flow/commands.hpp"
#include "flow/terrain_flags.hpp"
#include "frame/values.hpp"

namespace headrace::cli {
namespace {

using flow::Opening;

constexpr double mm_an_hour = 1e-3 / 3600;

class Flood : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Solves the shallow-water equations over a terrain. The folder gets max_depth.tif, max_speed.tif "
            "and "
            "arrival_time.tif, the last depth.tif, u.tif and v.tif, and balance.csv. A time is in seconds, "
            "or has a unit "
            "such as 2h. A series is a table of two columns, the first of seconds, and is linear between its "
            "rows.",
        .groups = {flood_group(), sources_group(), terrain_.records_group(),
                   run_.group("the greatest depth", "double")},
        .examples = {
            "headrace flow flood --dem examples/flow/gully.asc --inflow 200,560=9 --edges free --until 90"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (!until_) {
      throw UsageError("--until is required");
    }
    if (!depth_.empty() && options_.level) {
      throw UsageError("give --depth or --level, not both");
    }
    options_.until = *until_;
    options_.precision = run_.precision.value_or(Precision::full);
    const flow::Terrain& terrain = terrain_.read(invocation);
    read_cells(invocation);
    read_sources(invocation);
    terrain_.begin(invocation, run_);
    const flow::FloodResult result = flow::flood(invocation.begin_compute(), terrain, options_);
    run_.end(invocation, result, [&] {
      return flow::draw_depth(invocation.cpu(), terrain, result.peak_depth, options_.wet_depth,
                              fmt::format("Greatest depth until {:g} s", result.time), "depth (m)");
    });
    add_figures(invocation.figures(), result);
    invocation.figures().add("max_depth", result.max_depth);
    invocation.figures().add("rain", result.rain);
    invocation.figures().add("infiltration", result.infiltration);
    invocation.narrate(
        fmt::format("t = {:g} s after {} steps: greatest depth {:.4g} m, greatest speed {:.4g} m/s\n"
                    "volume {:.7g} m3: {:.7g} at first, {:.7g} came, {:.7g} went, and the error is {:.2g}\n",
                    result.time, result.steps, result.max_depth, result.max_speed, result.volume_final,
                    result.volume_initial, result.inflow + result.rain, result.outflow + result.infiltration,
                    result.balance_error));
    return ExitStatus::done;
  }

 private:
  FlagGroup flood_group() {
    return {.title = "The flood",
            .flags = {terrain_.dem_flag(),
                      {.name = "--until",
                       .value = "TIME",
                       .help = "The end",
                       .by_default = "required",
                       .set = store(until_, parse_seconds)},
                      {.name = "--depth",
                       .value = "FILE",
                       .help = "A raster of the depth at the start, or one number",
                       .by_default = "dry",
                       .set = store(depth_)},
                      {.name = "--level",
                       .value = "Z",
                       .help = "Or fill all that is below this level",
                       .by_default = "dry",
                       .set = store(options_.level, parse_number)},
                      {.name = "--east-velocity",
                       .value = "U",
                       .help = "That water's velocity in m/s: a number or a raster",
                       .by_default = "0",
                       .set = store(east_velocity_)},
                      {.name = "--north-velocity",
                       .value = "V",
                       .help = "Its other component",
                       .by_default = "0",
                       .set = store(north_velocity_)},
                      {.name = "--manning",
                       .value = "N",
                       .help = "Manning's n: a number or a raster",
                       .by_default = "0, for no friction",
                       .set = store(manning_)}}};
  }

  FlagGroup sources_group() {
    FlagGroup group{.title = "Edges and sources",
                    .flags = terrain_.edge_flags(),
                    .note = "With an inflow or rain, give --edges, --edge or --stage."};
    const auto add_to = [](std::vector<Placed>& list) {
      return [&list](std::string_view text) { list.push_back(parse_placed(text)); };
    };
    group.flags.insert(
        group.flags.end(),
        {{.name = "--stage",
          .value = "SIDE=LEVEL",
          .help = "The water's level at a side or a part: a number or a series. It may be repeated",
          .by_default = "none",
          .repeats = true,
          .set = add_to(stages_)},
         {.name = "--inflow",
          .value = "PLACE=Q",
          .help = "A discharge in m3/s, as a number or a series, at a point X,Y or spread over a side or a "
                  "part. It may be repeated",
          .by_default = "none",
          .repeats = true,
          .set = add_to(inflows_)},
         {.name = "--rain",
          .value = "RATE",
          .help = "Such as 10mm/h, or a series in mm/h",
          .by_default = "none",
          .set = store(rain_)},
         {.name = "--infiltration",
          .value = "RATE",
          .help = "Such as 5mm/h, or a raster in mm/h",
          .by_default = "none",
          .set = store(infiltration_)}});
    return group;
  }

  flow::CellValues number_or_raster(Invocation& invocation, const std::string& text) {
    const std::optional<double> number = text.empty() ? 0 : io::to_number<double>(text);
    return number ? flow::CellValues{*number} : flow::CellValues{0, terrain_.read_cells(invocation, text)};
  }

  void read_cells(Invocation& invocation) {
    const flow::CellValues depth = number_or_raster(invocation, depth_);
    options_.depth =
        depth.everywhere == 0 ? depth.cells : std::vector<double>(terrain_.cells(), depth.everywhere);
    options_.east_velocity = number_or_raster(invocation, east_velocity_);
    options_.north_velocity = number_or_raster(invocation, north_velocity_);
    options_.manning = number_or_raster(invocation, manning_);
    const std::optional<double> rate = infiltration_.empty() ? 0 : parse_rate(infiltration_);
    options_.infiltration =
        rate ? flow::CellValues{*rate} : flow::CellValues{0, terrain_.read_cells(invocation, infiltration_)};
    for (double& value : options_.infiltration.cells) {
      value *= mm_an_hour;
    }
  }

  flow::TimeSeries number_or_series(Invocation& invocation, const std::string& text) {
    if (const std::optional<double> number = io::to_number<double>(text)) {
      return flow::TimeSeries::constant(*number);
    }
    std::vector<std::string> notes;
    flow::TimeSeries series =
        flow::read_series(io::Input(terrain_.inputs().emplace_back(text), invocation.cancellation()), notes);
    invocation.warn(notes);
    return series;
  }

  void read_sources(Invocation& invocation) {
    for (const Placed& stage : stages_) {
      options_.openings.emplace_back(parse_side(stage.place, Opening::Kind::stage)).series =
          number_or_series(invocation, stage.value);
    }
    for (const Placed& inflow : inflows_) {
      if (inflow.place.find(',') == std::string::npos) {
        options_.openings.emplace_back(parse_side(inflow.place, Opening::Kind::inflow)).series =
            number_or_series(invocation, inflow.value);
      } else {
        const auto [x, y] = parse_point(inflow.place);
        options_.inflows.push_back({x, y, number_or_series(invocation, inflow.value)});
      }
    }
    if (rain_.empty()) {
      return;
    }
    const std::optional<double> rate = parse_rate(rain_);
    options_.rain = rate ? flow::TimeSeries::constant(*rate) : number_or_series(invocation, rain_);
    for (double& value : options_.rain.values) {
      value *= rate ? 1 : mm_an_hour;
    }
  }

  flow::FloodOptions options_;
  TerrainFlags terrain_{options_};
  RunFlags run_;
  std::optional<double> until_;
  std::string depth_;
  std::string east_velocity_;
  std::string north_velocity_;
  std::string manning_;
  std::string rain_;
  std::string infiltration_;
  std::vector<Placed> stages_;
  std::vector<Placed> inflows_;
};

}  // namespace

std::unique_ptr<Command> make_flow_flood() {
  return std::make_unique<Flood>();
}

}  // namespace headrace::cli
