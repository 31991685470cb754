#include <fmt/format.h>

#include <cmath>

#include "particles/commands.hpp"
#include "particles/system_flags.hpp"

namespace headrace::cli {
namespace {

void write_forces(io::Output& output, const particles::System& system,
                  const particles::EnergyResult& result) {
  output.write(fmt::format("# fx fy fz, in {}/{}, in the order of the atoms' ids\n",
                           energy_unit(system.units),
                           system.units == particles::Units::reduced ? "sigma" : "A"));
  for (const particles::Vector& force : result.forces) {
    output.write(fmt::format("{:.12g} {:.12g} {:.12g}\n", force.x, force.y, force.z));
  }
}

class EnergyCommand : public Command {
 public:
  Usage usage() override {
    std::vector<FlagGroup> groups = system_.groups("1e-6");
    groups.push_back({.title = "The result",
                      .flags = {{.name = "--output",
                                 .letter = 'o',
                                 .alias = "--forces",
                                 .value = "FILE",
                                 .help = "For the forces, an atom a line",
                                 .by_default = "none",
                                 .set = store(forces_)},
                                {.name = "--precision",
                                 .value = "NAME",
                                 .help = "double, or mixed as md has it",
                                 .by_default = "double",
                                 .set = store(options_.precision, one_of(particle_precisions))}}});
    return {.description =
                "Gives the potential energy by its terms, and the virial: the sum of position times force. "
                "Nothing is constrained. Energies are in eV for Tersoff, and in kcal/mol for AMBER.",
            .arguments = {system_.argument()},
            .groups = std::move(groups),
            .examples = {"headrace particles energy examples/particles/waters.prmtop -c "
                         "examples/particles/waters.rst7"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = forces_.empty() ? nullptr : &invocation.open_output(forces_, system_.inputs());
    const particles::System system = system_.read(invocation);
    const particles::EnergyResult result = particles::energy(invocation.begin_compute(), system, options_);
    invocation.begin_write();
    invocation.set_device(result.device);
    double squares = 0;
    double largest = 0;
    for (const particles::Vector& force : result.forces) {
      squares += square(force);
      largest = std::max(largest, square(force));
    }
    const double rms = std::sqrt(squares / static_cast<double>(system.size()));
    Figures& figures = invocation.figures();
    figures.add("atoms", system.size());
    figures.add("energy", result.energy);
    figures.add("units", energy_unit(system.units));
    figures.add("terms", figures_of(result.terms));
    figures.add("virial", std::vector(result.virial.begin(), result.virial.end()));
    figures.add("kinetic", result.kinetic);
    figures.add("rms_force", rms);
    figures.add("max_force", std::sqrt(largest));
    if (!invocation.options().json && forces_ != "-") {
      std::string text;
      for (const particles::Term& term : result.terms) {
        text += fmt::format("{:<10} {:20.8f}\n", term.name, term.energy);
      }
      print(text + fmt::format("{:<10} {:20.8f} {}\nvirial xx yy zz xy xz yz: {:.6f}\nforce: RMS {:.6f}, "
                               "greatest {:.6f}\n",
                               "energy", result.energy, energy_unit(system.units),
                               fmt::join(result.virial, " "), rms, std::sqrt(largest)),
            invocation.cancellation());
    }
    if (output != nullptr) {
      write_forces(*output, system, result);
    }
    return ExitStatus::done;
  }

 private:
  SystemFlags system_;
  particles::EnergyOptions options_;
  std::filesystem::path forces_;
};

}  // namespace

std::unique_ptr<Command> make_particles_energy() {
  return std::make_unique<EnergyCommand>();
}

}  // namespace headrace::cli
