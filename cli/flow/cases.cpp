#include <fmt/core.h>

#include <memory>

#include "flow/commands.hpp"
#include "flow/run_flags.hpp"
#include "headrace/flow/case.hpp"
#include "headrace/io/points.hpp"

namespace headrace::cli {
namespace {

std::vector<flow::Vector> read_samples(Invocation& invocation, const std::filesystem::path& path,
                                       int dimensions) {
  const io::PointCloud cloud = io::read_points({path}, {.dimension = dimensions}, invocation.cancellation());
  invocation.warn(cloud.notes);
  std::vector<flow::Vector> points(cloud.coordinates.size() / dimensions);
  for (std::size_t place = 0; place < cloud.coordinates.size(); ++place) {
    points[place / dimensions][place % dimensions] = cloud.coordinates[place];
  }
  return points;
}

void add_figures(Figures& figures, const flow::Case& problem, const flow::CaseResult& result) {
  figures.add("max_speed", result.max_speed);
  if (result.divergence) {
    figures.add("divergence", result.divergence);
  } else {
    figures.add("relaxation_time", result.relaxation_time);
    figures.add("mach", result.mach);
  }
  std::vector<Figures> obstacles;
  for (const flow::Load& load : result.loads) {
    Figures& each = obstacles.emplace_back();
    each.add("name", load.obstacle);
    each.add("force", std::vector<double>(load.force.begin(), load.force.begin() + problem.dimensions));
    each.add("drag", load.drag);
    each.add("lift", load.lift);
    each.add("max_drag", load.max_drag);
    each.add("max_lift", load.max_lift);
    each.add("strouhal", load.strouhal);
  }
  figures.add("obstacles", obstacles);
}

std::string summary_of(const flow::CaseResult& result) {
  std::string text = fmt::format("t = {:.6g} after {} steps: greatest speed {:.4g}, ", result.time,
                                 result.steps, result.max_speed);
  text += result.divergence ? fmt::format("divergence {:.2g}\n", *result.divergence)
                            : fmt::format("relaxation time {:.4g}, Mach number {:.2g}\n",
                                          *result.relaxation_time, *result.mach);
  for (const flow::Load& load : result.loads) {
    text +=
        fmt::format("{}: force {:.6g} along x, {:.6g} along y", load.obstacle, load.force[0], load.force[1]);
    for (const auto& [name, value] : {std::pair("drag", load.drag),
                                      {"lift", load.lift},
                                      {"greatest drag", load.max_drag},
                                      {"greatest lift", load.max_lift},
                                      {"Strouhal number", load.strouhal}}) {
      text += value ? fmt::format(", {} {:.4g}", name, *value) : "";
    }
    text += '\n';
  }
  return text;
}

class CaseCommand : public Command {
 public:
  explicit CaseCommand(bool is_lbm) : is_lbm_(is_lbm) {}

  Usage usage() override {
    return {
        .description = fmt::format(
            "Solves the incompressible flow of a case, by {}. The folder gets fields.vti for ParaView, and "
            "history.csv with the forces and the probes. docs/flow/cases.md has the keys of a case.",
            is_lbm_ ? "the lattice Boltzmann method, D2Q9 or D3Q19"
                    : "the projection method on a staggered grid"),
        .arguments = {{"CASE", "A TOML file, in physical units", store(file_)}},
        .groups = {{.title = "The case",
                    .flags = {{.name = "--set",
                               .value = "KEY=VALUE",
                               .help =
                                   "Replace a key of the case, as in grid.cells=[64,64]. It may be repeated",
                               .by_default = "none",
                               .repeats = true,
                               .set = append(settings_)},
                              {.name = "--sample",
                               .value = "FILE",
                               .help = "A table of points, with x, y and in three dimensions z. The last "
                                       "fields at them go to "
                                       "samples.csv, or without a folder to standard output",
                               .by_default = "none",
                               .set = store(samples_)}}},
                   run_.group("the speed at the end", is_lbm_ ? "single" : "double")},
        .examples = {
            fmt::format("headrace flow {} examples/flow/cylinder.toml --set time.end=0.1 --plot speed.png",
                        is_lbm_ ? "lbm" : "incompressible")}};
  }

  ExitStatus run(Invocation& invocation) override {
    const flow::Case problem = flow::read_case(file_, settings_);
    flow::CaseOptions options{.precision = run_.precision};
    std::vector<std::filesystem::path> inputs = problem.files;
    if (!samples_.empty()) {
      options.samples = read_samples(invocation, inputs.emplace_back(samples_), problem.dimensions);
    }
    options.run = run_.begin(invocation, inputs);
    const flow::CaseResult result =
        (is_lbm_ ? flow::lbm : flow::incompressible)(invocation.begin_compute(), problem, options);
    run_.end(invocation, result, [&] { return flow::draw_speed(invocation.cpu(), problem, result); });
    add_figures(invocation.figures(), problem, result);
    if (samples_.empty() || run_.has_folder()) {
      invocation.narrate(summary_of(result));
    } else if (io::Output* const output = invocation.open_result({})) {
      output->write(to_csv(result.samples));
    }
    return ExitStatus::done;
  }

 private:
  bool is_lbm_;
  std::filesystem::path file_;
  std::filesystem::path samples_;
  std::vector<std::string> settings_;
  RunFlags run_;
};

}  // namespace

std::unique_ptr<Command> make_flow_lbm() {
  return std::make_unique<CaseCommand>(true);
}

std::unique_ptr<Command> make_flow_incompressible() {
  return std::make_unique<CaseCommand>(false);
}

}  // namespace headrace::cli
