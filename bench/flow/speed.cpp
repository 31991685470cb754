// The solvers' rates on resident fields, beside what the device's measured copy allows at one step a pass.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "flow/accuracy.hpp"
#include "flow/known.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/flow/stencil.hpp"

namespace headrace::bench {
namespace {

/// Smaller on the CPU, but still far beyond its caches.
struct Bench {
  Context context;
  bool on_gpu;
  double bandwidth;

  Bench(Trial& trial, bool gpu)
      : context(gpu ? trial.gpu() : trial.cpu()),
        on_gpu(gpu),
        bandwidth(gpu ? measure_gpu(context).copy_bytes_per_second
                      : measure_cpu(context).copy_bytes_per_second) {}

  void report(Trial& trial, const std::string& name, double updates, double bytes) const {
    trial.report({.name = name,
                  .value = updates / 1e9,
                  .unit = "Gcell/s",
                  .limit = Limit{bandwidth / bytes / 1e9, "copy"}});
  }
};

/// A wave of the periodic grid only shrinks, by a known factor.
void time_stencil(Trial& trial, Bench& bench, const std::vector<std::int64_t>& shape,
                  const std::string& text) {
  const int steps = bench.on_gpu ? 400 : 24;
  const double angle = 2 * std::numbers::pi / 64;
  const auto dimensions = static_cast<double>(shape.size());
  const flow::Stencil<float> rule = flow::parse_stencil<float>(text, {"u"}, static_cast<int>(shape.size()));
  std::vector<float> values(shape[0] * shape[1] * (shape.size() == 3 ? shape[2] : 1));
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    values[cell] =
        cell < 64 ? static_cast<float>(2 + std::cos(angle * static_cast<double>(cell))) : values[cell - 64];
  }
  int done = 0;
  const double rate = trial.median(
      [&] {
        const flow::StencilReport report = flow::stencil<float>(
            bench.context, rule, {shape, {view_of(values)}}, {steps, {flow::Edge::periodic}});
        done += steps;
        const double expected = 2 + std::pow((dimensions - 1 + std::cos(angle)) / dimensions, done);
        check_answer("the wave", std::abs(values[values.size() / 2] - expected) < 1e-3);
        return report.updates_per_second;
      },
      {3, false});
  bench.report(trial, fmt::format("{} cells a side", shape[0]), rate, 8);
}

flow::Case cavity(int dimensions, int cells, double steps) {
  flow::Case problem{.dimensions = dimensions,
                     .cells = {cells, cells, dimensions == 3 ? cells : 1},
                     .viscosity = 0.1 / cells};
  problem.boundaries[1][1].velocity = {1, 0, 0};
  problem.end = problem.output.every = steps / cells;
  return problem;
}

void time_lbm(Trial& trial, Bench& bench, int dimensions, int cells) {
  const flow::Case problem = cavity(dimensions, cells, bench.on_gpu ? 100 : 6);
  const double rate = trial.median(
      [&] {
        const flow::CaseResult result = flow::lbm(bench.context, problem);
        check_answer("the speed under the lid", result.max_speed > 0.5 && result.max_speed < 1);
        return result.updates_per_second;
      },
      {bench.on_gpu ? 1 : 3, false});
  bench.report(trial, fmt::format("{} cells a side", cells), rate, dimensions == 2 ? 72 : 152);
}

void time_projection(Trial& trial, Bench& bench) {
  const int cells = bench.on_gpu ? 256 : 128;
  const flow::CaseResult result =
      flow::incompressible(bench.context, cavity(3, cells, bench.on_gpu ? 40 : 4));
  check_answer("the divergence", result.max_speed > 0.3 && *result.divergence < 1e-10);
  // A stage moves 35 fields: 13 to predict, 4 for the divergence, 10 in the transforms and 8 to correct.
  bench.report(trial, fmt::format("stages, {} cells a side", cells), 3 * result.updates_per_second, 35 * 8);
}

void time_flood(Trial& trial, Bench& bench) {
  const int cells = bench.on_gpu ? 4096 : 1024;
  const flow::Terrain terrain = test::make_terrain(
      cells, cells, 1, [](double x, double y) { return std::sin(x / 50) * std::cos(y / 70); });
  flow::FloodOptions options{{.until = bench.on_gpu ? 10.0 : 2.0}};
  options.manning = {0.03};
  options.depth = test::cells_of(terrain, [](double x, double y) { return 3 + std::sin((x + y) / 90); });
  for (const auto& [precision, name, bytes] :
       {std::tuple(Precision::mixed, "single", 4), {Precision::full, "double", 8}}) {
    options.precision = precision;
    const flow::FloodResult result = flood(bench.context, terrain, options);
    check_answer("the volume",
                 result.max_speed > 0.1 && std::abs(result.balance_error) < 1e-6 * result.volume_initial);
    bench.report(trial, fmt::format("{}, {} cells a side", name, cells), result.updates_per_second,
                 21 * bytes);
  }
}

void time_monai(Trial& trial) {
  Context context = trial.cpu(1);
  for (const int coarsening : {4, 2, 1}) {
    const Stopwatch watch;
    const test::Scored scored =
        test::monai(context, data_file("flow/README.md").parent_path(), coarsening, Precision::full);
    trial.report({fmt::format("cells of {} mm, errors of {:.3f}, {:.3f} and {:.3f} cm", 14 * coarsening,
                              100 * scored.errors[0], 100 * scored.errors[1], 100 * scored.errors[2]),
                  watch.seconds(), "s", true});
    check_answer("the gauges", std::ranges::max(scored.errors) < 0.005);
  }
}

/// Long enough for the CPU's share to be measured.
void time_sharing(Trial& trial) {
  Context gpu = trial.gpu();
  Context both({.device = Device::gpu_and_cpu()});
  both.gpu();
  constexpr std::int64_t side = 8192;
  const flow::Stencil<float> rule =
      flow::parse_stencil<float>("(u[-1,0] + u[1,0] + u[0,-1] + u[0,1]) * 0.25", {"u"}, 2);
  std::vector<float> values(side * side, 1);
  double share = 0;
  const auto seconds = [&](Context& context, int steps) {
    const Stopwatch watch;
    share = flow::stencil<float>(context, rule, {{side, side}, {view_of(values)}}, {steps}).cpu_share;
    check_answer("the field", std::ranges::count(values, 1) == side * side);
    return watch.seconds();
  };
  seconds(gpu, 8);
  seconds(both, 8);
  const double alone = seconds(gpu, 160'000);
  const double together = seconds(both, 160'000);
  trial.report({.name = fmt::format("with {:.3f} on the CPU", share),
                .value = together,
                .unit = "s",
                .lower_is_better = true,
                .peers = {{"the GPU alone", alone}}});
}

}  // namespace

std::vector<Benchmark> flow_benchmarks() {
  std::vector<Benchmark> all = accuracy_of_flows();
  for (const bool gpu : {true, false}) {
    const auto add = [&](const std::string& name, const std::string& summary,
                         const std::function<void(Trial&, Bench&)>& run) {
      all.push_back({fmt::format("flow/{}/{}", gpu ? "gpu" : "cpu", name), summary, [=](Trial& trial) {
                       Bench bench(trial, gpu);
                       run(trial, bench);
                     }});
    };
    add("stencil/5-point", "An expression on floats", [=](Trial& trial, Bench& bench) {
      time_stencil(trial, bench, std::vector<std::int64_t>(2, gpu ? 16384 : 8192),
                   "(u[-1,0] + u[1,0] + u[0,-1] + u[0,1]) * 0.25");
    });
    add("stencil/7-point", "The same with three axes", [=](Trial& trial, Bench& bench) {
      time_stencil(trial, bench, std::vector<std::int64_t>(3, gpu ? 512 : 384),
                   "(u[-1,0,0] + u[1,0,0] + u[0,-1,0] + u[0,1,0] + u[0,0,-1] + u[0,0,1]) * (1/6)");
    });
    add("lbm/d2q9", "A cavity in single precision",
        [=](Trial& trial, Bench& bench) { time_lbm(trial, bench, 2, gpu ? 4096 : 3072); });
    add("lbm/d3q19", "The same in three dimensions",
        [=](Trial& trial, Bench& bench) { time_lbm(trial, bench, 3, gpu ? 256 : 160); });
    add("incompressible", "A cavity in double precision. Each stage has a projection", time_projection);
    add("flood", "Whole steps with friction, all wet", time_flood);
  }
  all.push_back({"flow/cpu/monai", "The tank on one thread, from its files", time_monai});
  all.push_back({"flow/gpu+cpu/stencil", "A stencil on both, beside the GPU alone", time_sharing});
  return all;
}

}  // namespace headrace::bench
