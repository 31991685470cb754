// Filling and accumulation on made-up terrain that begins and ends in the host's memory.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

#include "harness/program.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "headrace/terrain/fill.hpp"
#include "terrain/benchmarks.hpp"
#include "terrain/landscapes.hpp"

namespace headrace::bench {
namespace {

using terrain::FlowAlgorithm;
using terrain::FlowMethod;

constexpr std::int64_t usual_side = 10'000;
constexpr std::array methods{std::pair("D8", FlowMethod::d8), std::pair("MFD", FlowMethod::mfd)};

class Rough {
 public:
  Rough(Context& context, std::int64_t side) : layout_{.width = side, .height = side}, heights_(side * side) {
    terrain::make_rough(context.cpu(), heights_.view(), side);
  }

  terrain::Dem<float> dem() const { return {heights_.view(), layout_}; }

 private:
  io::RasterLayout layout_;
  io::Cells<float> heights_;
};

template <class T>
double seconds_to_accumulate(Trial& trial, Context& context, const terrain::Dem<T>& dem,
                             const terrain::AccumulateOptions& options, Repetitions repetitions) {
  io::Cells<double> flow(dem.heights.size());
  const auto run = [&] {
    const terrain::FlowReport report = accumulate(context, dem, {flow.view()}, options);
    check_answer("the outflow",
                 report.pits == 0 && std::abs(report.outflow - static_cast<double>(report.cells)) < 1e-3);
  };
  return trial.time(run, repetitions);
}

void time_rough(Trial& trial, Context context) {
  const Rough rough(context, usual_side);
  {
    io::Cells<float> filled(rough.dem().heights.size());
    terrain::FillReport report;
    trial.report(
        {"fill", trial.time([&] { report = fill(context, rough.dem(), filled.view()); }, {3}), "s", true});
    trial.report({"cells raised",
                  100.0 * static_cast<double>(report.cells_raised) / static_cast<double>(report.cells), "%"});
  }
  for (const auto& [name, method] : methods) {
    trial.report({fmt::format("fill and {}", name),
                  seconds_to_accumulate(trial, context, rough.dem(), {.method = method}, {3}), "s", true});
  }
}

void compare_algorithms(Trial& trial, Context context, std::int64_t side, bool with_matrix) {
  const Rough rough(context, side);
  for (const auto& [name, method] : methods) {
    const auto milliseconds = [&, chosen = method](FlowAlgorithm algorithm) {
      const Repetitions repetitions =
          algorithm == FlowAlgorithm::matrix ? Repetitions{1, false} : Repetitions{3};
      return 1e3 * seconds_to_accumulate(trial, context, rough.dem(),
                                         {.method = chosen, .algorithm = algorithm}, repetitions);
    };
    Figure figure{fmt::format("{}, {} a side, chains", name, side), milliseconds(FlowAlgorithm::chains), "ms",
                  true};
    figure.peers.push_back({"indegree", milliseconds(FlowAlgorithm::indegree)});
    if (with_matrix) {
      figure.peers.push_back({"matrix", milliseconds(FlowAlgorithm::matrix)});
    }
    trial.report(figure);
  }
}

void time_river(Trial& trial, Context context) {
  constexpr std::int64_t side = 4001;
  for (const double slope : {1.0, 0.0}) {
    const std::vector<double> heights = terrain::winding_river(side, slope);
    const terrain::Dem<double> dem{view_of(heights), {.width = side, .height = side}};
    trial.report(
        {slope > 0 ? "sloping" : "flat", seconds_to_accumulate(trial, context, dem, {}, {1}), "s", true});
  }
}

/// Time in proportion to the cells, and memory within a limit that is.
void grow_ninefold(Trial& trial) {
  constexpr std::int64_t bytes_a_cell = 32;
  const Device device = trial.gpu().gpu().device();
  for (const std::int64_t side : {usual_side, 3 * usual_side}) {
    Context context({.device = device, .max_memory = bytes_a_cell * side * side});
    const Rough rough(context, side);
    for (const auto& [name, method] : methods) {
      trial.report({fmt::format("{}, {} a side, within {} bytes a cell", name, side, bytes_a_cell),
                    seconds_to_accumulate(trial, context, rough.dem(), {.method = method}, {1}), "s", true});
    }
  }
}

/// Filling with an epsilon is its fastest way to a surface that drains.
constexpr const char* richdem_program = R"(
import sys, time, numpy, richdem
side = int(sys.argv[2])
dem = richdem.rdarray(numpy.fromfile(sys.argv[1], "float32").reshape(side, side), no_data=-9999)
dem.geotransform = (0, 1, 0, 0, 0, -1)
start = time.perf_counter()
richdem.FillDepressions(dem, epsilon=True, in_place=True)
richdem.FlowAccumulation(dem, **({"method": "D8"} if sys.argv[3] == "D8" else {"method": "Freeman", "exponent": 1.1}))
print("seconds", time.perf_counter() - start)
)";

void time_beside_richdem(Trial& trial) {
  const char* const python =
      std::getenv("HEADRACE_RICHDEM");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (python == nullptr) {
    throw Skipped("HEADRACE_RICHDEM must name a Python that has conda-forge's richdem");
  }
  const ScratchFile raw("rough.f32");
  const ScratchFile raster("rough.tif");
  const ScratchFile result("flow.tif");
  std::array<double, 2> ours{};
  {
    Context context = trial.cpu(1);
    const Rough rough(context, usual_side);
    const View<const std::byte> bytes = bytes_of(rough.dem().heights);
    io::Output plain(raw.path());
    plain.write({reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.size())});
    plain.commit();
    io::Output geotiff(raster.path());
    write_raster(context.cpu(), geotiff, rough.dem().layout, rough.dem().heights, {io::NumberType::float32});
    geotiff.commit();
    for (std::size_t index = 0; index < methods.size(); ++index) {
      ours[index] =
          seconds_to_accumulate(trial, context, rough.dem(), {.method = methods[index].second}, {1, false});
    }
  }
  constexpr double cells = usual_side * usual_side;
  for (std::size_t index = 0; index < methods.size(); ++index) {
    const char* const name = methods[index].first;
    const ProgramRun peer = run_program({"env", "OMP_NUM_THREADS=1", python, "-c", richdem_program,
                                         raw.path(), std::to_string(usual_side), name});
    const double seconds = std::stod(peer.output.substr(peer.output.rfind("seconds") + 8));
    trial.report({fmt::format("fill and {}", name), ours[index], "s", true, {}, {{"RichDEM", seconds}}});
    const ProgramRun command = run_headrace({"terrain", "accumulate", raster.path(), "--quiet", "--device",
                                             "cpu", "--method", name, "-o", result.path()});
    trial.report({"the command's peak memory",
                  static_cast<double>(command.peak_memory) / cells,
                  "B a cell",
                  true,
                  {},
                  {{"RichDEM", static_cast<double>(peer.peak_memory) / cells}}});
  }
}

}  // namespace

std::vector<Benchmark> drainage_benchmarks() {
  std::vector<Benchmark> all;
  for (const bool on_gpu : {true, false}) {
    const auto open = [on_gpu](Trial& trial) { return on_gpu ? trial.gpu() : trial.cpu(); };
    const std::string prefix = on_gpu ? "terrain/drainage/gpu/" : "terrain/drainage/cpu/";
    all.push_back({prefix + "rough", "Filling and accumulating 10,000 x 10,000 cells of fractal noise",
                   [=](Trial& trial) { time_rough(trial, open(trial)); }});
    all.push_back({prefix + "algorithms", "Chains beside the two published methods, with the filling",
                   [=](Trial& trial) {
                     compare_algorithms(trial, open(trial), 1000, true);
                     compare_algorithms(trial, open(trial), on_gpu ? usual_side : 4000, false);
                   }});
    all.push_back({prefix + "river", "One river of 8 million cells that winds through 4001 x 4001",
                   [=](Trial& trial) { time_river(trial, open(trial)); }});
  }
  all.push_back({"terrain/drainage/gpu/growth", "From 10,000 to 30,000 cells a side", grow_ninefold});
  all.push_back({"terrain/drainage/richdem", "10,000 x 10,000 cells on one thread, beside RichDEM",
                 time_beside_richdem});
  return all;
}

}  // namespace headrace::bench
