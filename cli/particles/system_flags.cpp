#include "particles/system_flags.hpp"

#include <fmt/core.h>

#include "headrace/particles/md.hpp"

namespace headrace::cli {
namespace {

using particles::Electrostatics;
using particles::Units;

constexpr Choices<Electrostatics, 2> solvents{{{"hct", Electrostatics::hct}, {"obc2", Electrostatics::obc2}}};
constexpr Choices<particles::Mixing, 2> mixings{
    {{"geometric", particles::Mixing::geometric}, {"arithmetic", particles::Mixing::arithmetic}}};
constexpr Choices<Units, 3> unit_names{
    {{"lj", Units::reduced}, {"metal", Units::metal}, {"real", Units::real}}};

template <class Parse>
auto list_of(Parse parse) {
  return [parse](std::string_view text) {
    std::vector<decltype(parse(text))> values;
    for (const std::string_view piece : split_list(text)) {
      values.push_back(parse(io::trim(piece)));
    }
    return values;
  };
}

}  // namespace

std::array<int, 3> parse_copies(std::string_view text) {
  std::string list = lower_case(text);
  std::ranges::replace(list, 'x', ',');
  const std::vector<int> counts =
      list_of([](std::string_view piece) { return parse_count(piece, 100000); })(list);
  if (counts.size() != 1 && counts.size() != 3) {
    throw InputError(fmt::format("'{}' is not one number or three, as in 2,2,1", text));
  }
  return {counts.front(), counts[counts.size() / 2], counts.back()};
}

Figures figures_of(const std::vector<particles::Term>& terms) {
  Figures figures;
  for (const particles::Term& term : terms) {
    figures.add(term.name, term.energy);
  }
  return figures;
}

Argument SystemFlags::argument() {
  return {"SYSTEM", "LAMMPS's data, extended XYZ, NIST's configuration, or an AMBER topology", store(file_)};
}

std::vector<FlagGroup> SystemFlags::groups(const std::string& usual_tolerance) {
  const auto name = [](std::string_view text) { return std::string(text); };
  return {
      {.title = "The system",
       .flags = {{.name = "--potential",
                  .value = "FILE",
                  .help = "Tersoff's parameters, as LAMMPS or GPUMD has them, or lj for Lennard-Jones",
                  .by_default = "what the system's file says",
                  .set = store(options_.potential)},
                 {.name = "--elements",
                  .value = "NAME,...",
                  .help = "Of each type, as the potential names them",
                  .by_default = "by the file's names or masses",
                  .set = store(options_.elements, list_of(name))},
                 {.name = "--boundary",
                  .value = "PPP",
                  .help = "For each axis p if it is periodic and f if it is free, as in ppf",
                  .by_default = "ppp, or XYZ's pbc",
                  .set = store(options_.periodic, particles::parse_boundary)},
                 {.name = "--repeat",
                  .value = "X,Y,Z",
                  .help = "So many copies along each edge",
                  .by_default = "1,1,1",
                  .set = store(options_.copies, parse_copies)},
                 {.name = "--cutoff",
                  .value = "LENGTH",
                  .help = "Of Lennard-Jones and of PME's pairs, such as 9A or 0.9nm",
                  .by_default = "2.5 sigma, or 9A for PME",
                  .set = store(options_.cutoff, particles::parse_length)},
                 {.name = "--tail",
                  .help =
                      "Add Lennard-Jones's energy and pressure from beyond the cutoff, as PME does unasked",
                  .set = [this](std::string_view) { options_.tail = true; }},
                 {.name = "--no-tail",
                  .help = "Leave them out",
                  .set = [this](std::string_view) { options_.tail = false; }}}},
      {.title = "Lennard-Jones",
       .flags = {{.name = "--epsilon",
                  .value = "E,...",
                  .help = "For each type",
                  .by_default = "the file's, or 1",
                  .set = store(options_.epsilon, list_of(parse_number))},
                 {.name = "--sigma",
                  .value = "LENGTH,...",
                  .help = "For each type",
                  .by_default = "the file's, or 1",
                  .set = store(options_.sigma, list_of(particles::parse_length))},
                 {.name = "--mixing",
                  .value = "RULE",
                  .help = "The mean of two sigmas: geometric, or arithmetic (Lorentz-Berthelot)",
                  .by_default = "geometric",
                  .set = store(options_.mixing, one_of(mixings))},
                 {.name = "--shift",
                  .help = "Make the energy 0 at the cutoff",
                  .set = enable(options_.shift)},
                 {.name = "--units",
                  .value = "NAME",
                  .help = "lj (reduced), metal (eV) or real (kcal/mol)",
                  .by_default = "the file's, or lj",
                  .set = store(options_.units, one_of(unit_names))}}},
      {.title = "AMBER",
       .flags = {{.name = "--coordinates",
                  .letter = 'c',
                  .value = "FILE",
                  .help = "A restart, as text or NetCDF",
                  .by_default = "none",
                  .set = store(options_.coordinates)},
                 {.name = "--pme",
                  .help = "Particle-mesh Ewald, which a box means anyway",
                  .set = enable(wants_pme_)},
                 {.name = "--gb",
                  .value = "MODEL",
                  .help = "Generalised Born: hct (igb=1) or obc2 (igb=5)",
                  .by_default = "vacuum, without a box",
                  .set = store(options_.electrostatics, one_of(solvents))},
                 {.name = "--pme-tolerance",
                  .value = "SHARE",
                  .help = "About the forces' relative error, as in OpenMM",
                  .by_default = usual_tolerance,
                  .set = store(options_.pme_tolerance, parse_number)}}}};
}

std::vector<std::filesystem::path> SystemFlags::inputs() const {
  std::vector<std::filesystem::path> files{file_, options_.potential, options_.coordinates};
  std::erase(files, "");
  return files;
}

particles::System SystemFlags::read(Invocation& invocation) {
  if (wants_pme_ && std::exchange(options_.electrostatics, Electrostatics::pme)) {
    throw UsageError("--pme and --gb exclude each other");
  }
  options_.on_warning = [&](std::string_view message) { invocation.warn(message); };
  return particles::read_system(file_, options_, invocation.cancellation());
}

}  // namespace headrace::cli
