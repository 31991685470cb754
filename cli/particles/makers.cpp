// The commands that make a system.
#include <fmt/core.h>

#include "headrace/core/seed.hpp"
#include "headrace/particles/md.hpp"
#include "headrace/particles/nbody.hpp"
#include "particles/commands.hpp"
#include "particles/system_flags.hpp"

namespace headrace::cli {
namespace {

using particles::Lattice;

constexpr Choices<Lattice, 4> lattices{
    {{"diamond", Lattice::diamond}, {"fcc", Lattice::fcc}, {"bcc", Lattice::bcc}, {"cubic", Lattice::cubic}}};

class CrystalCommand : public Command {
 public:
  Usage usage() override {
    const auto names = [](std::string_view text) {
      const std::vector<std::string_view> pieces = split_list(text);
      return std::vector<std::string>(pieces.begin(), pieces.end());
    };
    return {
        .description =
            "Writes a cubic crystal as LAMMPS's data, or as extended XYZ if the output ends in .xyz. Only "
            "XYZ remembers that a film is free along z; with data say --boundary ppf.",
        .groups = {{.title = "The crystal",
                    .flags = {{.name = "--lattice",
                               .value = "NAME",
                               .help = "diamond, fcc, bcc or cubic",
                               .by_default = "diamond",
                               .set = store(options_.lattice, one_of(lattices))},
                              {.name = "--elements",
                               .value = "NAME,...",
                               .help = "One, or two for zinc blende, caesium chloride or rock salt",
                               .by_default = "Si",
                               .set = store(options_.elements, names)},
                              {.name = "--constant",
                               .value = "LENGTH",
                               .help = "The cubic cell's edge",
                               .by_default = "that of C, Si, Ge or SiC",
                               .set = store(options_.constant, particles::parse_length)},
                              {.name = "--cells",
                               .value = "X,Y,Z",
                               .help = "So many of those",
                               .by_default = "4,4,4",
                               .set = store(options_.cells, parse_copies)},
                              {.name = "--film",
                               .value = "LENGTH",
                               .help = "Make a film, with this much vacuum on either side along z",
                               .by_default = "none",
                               .set = store(options_.vacuum, particles::parse_length)}}}},
        .examples = {"headrace particles crystal --elements Si,C --cells 10,10,3 --film 15A -o film.xyz"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const std::filesystem::path path = invocation.options().output.value_or("-");
    const auto format =
        path.has_extension() ? particles::system_format_of(path) : particles::SystemFormat::lammps_data;
    io::Output* const output = invocation.open_result({});
    const particles::System system = particles::crystal(options_);
    invocation.begin_write();
    invocation.figures().add("atoms", system.size());
    if (output != nullptr) {
      particles::write_system(*output, system, format);
    }
    return ExitStatus::done;
  }

 private:
  particles::CrystalOptions options_;
};

class PlummerCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Writes the bodies of a star cluster in equilibrium, for nbody. In its units G and the whole "
            "mass are 1, and the energy is about -1/4.",
        .arguments = {{"N", "The number of bodies",
                       store(count_,
                             [](std::string_view text) { return parse_whole_number(text, 2, 1 << 28); })}},
        .groups = {{.title = "The cluster",
                    .flags = {{.name = "--seed",
                               .value = "N",
                               .help = "The same seed gives the same bodies",
                               .by_default = "drawn and printed",
                               .set = store(seed_, parse_seed)}}}},
        .examples = {
            "headrace particles plummer 500 | headrace particles nbody - --until 1 --softening 0.01 --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = invocation.open_result({});
    const std::uint64_t seed = seed_or_new(seed_);
    const particles::Bodies bodies = particles::plummer(count_, seed);
    invocation.begin_write();
    invocation.figures().add("bodies", bodies.size());
    invocation.figures().add("seed", seed);
    if (output != nullptr) {
      output->write(seed_ ? "" : fmt::format("# seed {}\n", seed));
      particles::write_bodies(*output, bodies);
    }
    return ExitStatus::done;
  }

 private:
  int count_ = 0;
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<Command> make_particles_crystal() {
  return std::make_unique<CrystalCommand>();
}

std::unique_ptr<Command> make_particles_plummer() {
  return std::make_unique<PlummerCommand>();
}

}  // namespace headrace::cli
