#include "particles/systems.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/particles/files.hpp"
#include "headrace/particles/md.hpp"

namespace headrace::python {
namespace {

using particles::System;
using particles::Units;

std::optional<double> length_if_given(const Keywords& keywords, const char* name) {
  return keywords.is_text(name) ? particles::parse_length(keywords.text(name))
                                : keywords.number_if_given(name);
}

particles::SystemOptions options_of(const nb::dict& arguments, std::vector<std::string>& notes) {
  using particles::Electrostatics;
  const Keywords keywords(arguments);
  particles::SystemOptions options{
      .potential = keywords.has("potential") ? keywords.path("potential") : "",
      .elements = nb::cast<std::vector<std::string>>(arguments["elements"]),
      .copies = nb::cast<std::array<int, 3>>(arguments["repeat"]),
      .cutoff = length_if_given(keywords, "cutoff"),
      .tail = nb::cast<std::optional<bool>>(arguments["tail"]),
      .epsilon = keywords.numbers("epsilon"),
      .sigma = keywords.numbers("sigma"),
      .shift = keywords.flag("shift"),
      .coordinates = keywords.has("coordinates") ? keywords.path("coordinates") : "",
      .pme_tolerance = keywords.number_if_given("pme_tolerance"),
      .on_warning = [&notes](std::string_view message) { notes.emplace_back(message); }};
  if (keywords.has("boundary")) {
    options.periodic = particles::parse_boundary(keywords.text("boundary"));
  }
  if (keywords.has("mixing")) {
    options.mixing = keywords.choice<particles::Mixing>(
        "mixing",
        {{"geometric", particles::Mixing::geometric}, {"arithmetic", particles::Mixing::arithmetic}});
  }
  if (keywords.has("units")) {
    options.units = keywords.choice<Units>(
        "units", {{"lj", Units::reduced}, {"metal", Units::metal}, {"real", Units::real}});
  }
  if (keywords.has("gb")) {
    options.electrostatics =
        keywords.choice<Electrostatics>("gb", {{"hct", Electrostatics::hct}, {"obc2", Electrostatics::obc2}});
  }
  return options;
}

/// It reads a file if it is given no atoms.
nb::tuple prepare(Session& session, const System* atoms, const nb::dict& arguments) {
  std::vector<std::string> notes;
  const particles::SystemOptions options = options_of(arguments, notes);
  const std::string path = atoms == nullptr ? Keywords(arguments).path("source") : "";
  System system = atoms == nullptr ? System() : *atoms;
  session.run(Session::unknown_seconds, [&](Context& context) {
    if (atoms == nullptr) {
      system = particles::read_system(path, options, context.options().cancellation);
    } else {
      particles::set_force_field(system, options);
    }
  });
  return nb::make_tuple(std::move(system), to_list(notes));
}

System make_crystal(Session& session, const nb::dict& arguments) {
  using enum particles::Lattice;
  const Keywords keywords(arguments);
  const particles::CrystalOptions options{
      keywords.choice<particles::Lattice>(
          "lattice", {{"diamond", diamond}, {"fcc", fcc}, {"bcc", bcc}, {"cubic", cubic}}),
      nb::cast<std::vector<std::string>>(arguments["elements"]), length_if_given(keywords, "constant"),
      nb::cast<std::array<int, 3>>(arguments["cells"]), length_if_given(keywords, "film")};
  System system;
  session.run(Session::unknown_seconds, [&](Context& /*context*/) { system = particles::crystal(options); });
  return system;
}

System make_atoms(std::vector<std::string> names, std::vector<int> types,
                  const std::array<bool, 3>& periodic) {
  const std::size_t count = types.size();
  return {.cell = {.periodic = periodic},
          .positions = std::vector<particles::Vector>(count),
          .masses = std::vector<double>(count),
          .types = std::move(types),
          .type_names = std::move(names)};
}

System with_arrays(System system, const Triples& positions, const std::optional<Triples>& velocities,
                   const Reals& masses, const Triples& edges) {
  if (std::cmp_not_equal(positions.shape(0), system.size()) || edges.shape(0) != 3) {
    throw InputError("there must be a position for each of the " + std::to_string(system.size()) +
                     " atoms, and three edges");
  }
  system.positions = to_vectors(positions);
  system.velocities = velocities ? to_vectors(*velocities) : std::vector<particles::Vector>();
  system.masses.assign(masses.data(), masses.data() + masses.size());
  std::ranges::copy(to_vectors(edges), system.cell.edges.begin());
  return system;
}

nb::dict members_of(const System& system) {
  nb::dict members;
  members["positions"] = to_triples(system.positions);
  members["velocities"] = system.velocities.empty() ? nb::none() : to_triples(system.velocities);
  members["masses"] = to_array(system.masses);
  members["types"] = to_array(system.types);
  members["type_names"] = nb::tuple(to_list(system.type_names));
  members["cell"] = to_triples({system.cell.edges.begin(), system.cell.edges.end()});
  members["periodic"] = nb::tuple(nb::cast(system.cell.periodic));
  members["units"] = to_str(energy_unit(system.units));
  return members;
}

void write(Session& session, const System& system, const nb::bytes& name) {
  const std::string path(name.c_str(), name.size());
  session.run(Session::unknown_seconds, [&](Context& /*context*/) {
    const particles::SystemFormat format = particles::system_format_of(path);
    io::Output output(path);
    particles::write_system(output, system, format);
    output.commit();
  });
}

}  // namespace

std::vector<particles::Vector> to_vectors(const Triples& array) {
  std::vector<particles::Vector> vectors(array.shape(0));
  for (std::size_t row = 0; row < vectors.size(); ++row) {
    vectors[row] = {array(row, 0), array(row, 1), array(row, 2)};
  }
  return vectors;
}

nb::object to_triples(std::vector<particles::Vector> vectors) {
  const std::size_t rows = vectors.size();
  vectors.reserve(1);
  auto* const data = reinterpret_cast<double*>(vectors.data());
  return to_array(std::move(vectors), data, {rows, 3});
}

void bind_systems(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<System>(module, "System")
      .def("members", members_of)
      .def("with_arrays", with_arrays, "positions"_a, "velocities"_a.none(), "masses"_a, "edges"_a);
  module.def("prepare", prepare, "session"_a, "atoms"_a.none(), "keywords"_a);
  module.def("crystal", make_crystal, "session"_a, "keywords"_a);
  module.def("atoms", make_atoms, "names"_a, "types"_a, "periodic"_a);
  module.def("write", write, "session"_a, "system"_a, "path"_a);
}

}  // namespace headrace::python
