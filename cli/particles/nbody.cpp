#include "headrace/particles/nbody.hpp"

#include <fmt/core.h>

#include "frame/simulation_flags.hpp"
#include "frame/values.hpp"
#include "particles/commands.hpp"

namespace headrace::cli {
namespace {

using particles::Integrator;

constexpr Choices<Integrator, 2> integrators{
    {{"hermite", Integrator::hermite}, {"leapfrog", Integrator::leapfrog}}};
constexpr Choices<Precision, 2> precisions{{{"single", Precision::mixed}, {"double", Precision::full}}};

class NbodyCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Follows bodies under the gravity of all pairs, and writes them as they are at the end. Any "
            "units will do in which G is as given. A body of mass 0 is a test particle.",
        .arguments = {{"BODIES", "A table with m, x, y, z, vx, vy and vz, and maybe name", store(file_)}},
        .groups = {{.title = "The motion",
                    .flags = {{.name = "--until",
                               .value = "TIME",
                               .help = "The end",
                               .by_default = "none; it is needed",
                               .set = store(until_, parse_number)},
                              {.name = "--gravity",
                               .value = "G",
                               .help = "Newton's constant",
                               .by_default = "1",
                               .set = store(options_.gravity, parse_number)},
                              {.name = "--softening",
                               .value = "LENGTH",
                               .help = "Plummer's",
                               .by_default = "0",
                               .set = store(options_.softening, parse_number)},
                              {.name = "--algorithm",
                               .alias = "--integrator",
                               .value = "NAME",
                               .help = "hermite, of fourth order with a step for each body, or leapfrog",
                               .by_default = "hermite, or leapfrog with --dt",
                               .set = store(options_.integrator, one_of(integrators))},
                              {.name = "--dt",
                               .value = "TIME",
                               .help = "The leapfrog's step",
                               .by_default = "none",
                               .set = store(options_.step, parse_number)},
                              {.name = "--accuracy",
                               .value = "SHARE",
                               .help = "Hermite's step over a body's time scale: the root of Aarseth's eta",
                               .by_default = "0.003 for up to 100 masses in double, else 0.1",
                               .set = store(options_.accuracy, parse_number)},
                              {.name = "--snapshot-every",
                               .value = "TIME",
                               .help = "Write the bodies and their energy into the folder so often",
                               .by_default = "none",
                               .set = store(options_.snapshot_every, parse_number)}}},
                   run_.group("--folder", "energy.csv, the snapshots",
                              {.name = "--precision",
                               .value = "NAME",
                               .help = "Of the pairs: single or double",
                               .by_default = "double",
                               .set = store(options_.precision, one_of(precisions))},
                              "the bodies at the end")},
        .examples = {
            "headrace particles nbody examples/particles/eight.csv --until 10 --dt 0.001 -o end.csv"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (!until_) {
      throw UsageError("--until is needed");
    }
    if (options_.snapshot_every && !run_.has_folder()) {
      throw UsageError("--snapshot-every needs --folder");
    }
    options_.until = *until_;
    options_.run = run_.begin(invocation, {file_});
    io::Output* const output = invocation.open_result({file_});
    const particles::Bodies bodies =
        particles::read_bodies(file_, options_.run.on_warning, invocation.cancellation());
    const particles::NbodyResult result = particles::nbody(invocation.begin_compute(), bodies, options_);
    invocation.begin_write();
    invocation.set_device(result.device);
    run_.plot([&] { return particles::draw_bodies(result); });
    Figures& figures = invocation.figures();
    figures.add("bodies", bodies.size());
    figures.add("steps", result.steps);
    figures.add("time", result.time);
    figures.add("energy_initial", result.first_energy);
    figures.add("energy", result.energy);
    figures.add("energy_error", result.energy_error);
    figures.add("pairs_per_second", result.pairs_per_second);
    if (output != nullptr) {
      particles::write_bodies(*output, result.bodies);
    }
    invocation.note(fmt::format("energy {:.12g} after {} steps, with a relative error of {:.2g}",
                                result.energy, result.steps, result.energy_error));
    return ExitStatus::done;
  }

 private:
  std::filesystem::path file_;
  std::optional<double> until_;
  particles::NbodyOptions options_;
  SimulationFlags run_;
};

}  // namespace

std::unique_ptr<Command> make_particles_nbody() {
  return std::make_unique<NbodyCommand>();
}

}  // namespace headrace::cli
