#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "frame/results.hpp"
#include "frame/simulation.hpp"
#include "headrace/particles/md.hpp"
#include "headrace/particles/nbody.hpp"
#include "particles/systems.hpp"

namespace headrace::python {
namespace {

using Settings = std::map<std::string, std::string>;

Precision precision_of(const Keywords& keywords, std::string_view lesser) {
  return keywords.choice<Precision>("precision", {{lesser, Precision::mixed}, {"double", Precision::full}});
}

nb::dict to_dict(const std::vector<particles::Term>& terms) {
  nb::dict all;
  for (const particles::Term& term : terms) {
    all[to_str(term.name)] = term.energy;
  }
  return all;
}

nb::dict energy(Session& session, const particles::System& system, nb::dict arguments) {
  const particles::EnergyOptions options{precision_of(Keywords(std::move(arguments)), "mixed")};
  particles::EnergyResult result;
  session.run(Session::unknown_seconds,
              [&](Context& context) { result = particles::energy(context, system, options); });
  const auto& [xx, yy, zz, xy, xz, yz] = result.virial;
  nb::dict figures;
  figures["energy"] = result.energy;
  figures["terms"] = to_dict(result.terms);
  figures["virial"] = to_triples({{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}});
  figures["forces"] = to_triples(std::move(result.forces));
  figures["kinetic"] = result.kinetic;
  figures["units"] = to_str(energy_unit(system.units));
  figures["device"] = to_str(to_string(result.device));
  return figures;
}

std::vector<particles::Stage> stages_of(const Keywords& keywords, const Settings& settings,
                                        const std::vector<Settings>& protocol, particles::Units units) {
  if (keywords.has("protocol")) {
    return particles::read_protocol(keywords.path("protocol"), units);
  }
  std::vector<particles::Stage> stages;
  for (const Settings& keys : protocol) {
    stages.emplace_back();
    for (const auto& [key, value] : keys) {
      particles::set_stage_key(stages.back(), key, value, units);
    }
  }
  return stages.empty() ? particles::stages_from(settings, units) : stages;
}

nb::dict md(Session& session, const particles::System& system, const Settings& settings,
            const std::vector<Settings>& protocol, nb::dict arguments) {
  using enum particles::Constraints;
  const Keywords keywords(std::move(arguments));
  Simulation run(keywords, "headrace.particles");
  const particles::MdOptions options{
      .stages = stages_of(keywords, settings, protocol, system.units),
      .precision = precision_of(keywords, "mixed"),
      .seed = keywords.has("seed") ? std::optional<std::uint64_t>(keywords.integer("seed", 0, INT64_MAX))
                                   : std::nullopt,
      .skin = keywords.number_if_given("skin"),
      .constraints = keywords.choice<particles::Constraints>(
          "constraints", {{"none", none}, {"water", water}, {"hydrogen", hydrogen}}),
      .hydrogen_mass = keywords.number_if_given("hydrogen_mass"),
      .thickness = keywords.number_if_given("thickness"),
      .thermo_every = keywords.count("thermo_every", 1),
      .trajectory = keywords.has("trajectory") ? keywords.path("trajectory") : "",
      .trajectory_every = keywords.count("trajectory_every", 1),
      .unwrapped = keywords.flag("unwrapped"),
      .run = run.options()};
  particles::MdResult result;
  run.run(
      session, [&](Context& context) { result = particles::md(context, system, options); },
      [&](CpuExecutor& /*cpu*/) { return particles::draw_thermo(result); });
  nb::dict figures = run.figures(result);
  figures["seed"] = result.seed;
  figures["system"] = std::move(result.system);
  figures["terms"] = to_dict(result.terms);
  figures["thermo"] = to_columns(result.thermo);
  figures["max_force"] = result.max_force;
  figures["converged"] = result.converged;
  const std::optional<particles::Conductivity>& found = result.conductivity;
  figures["conductivity"] =
      found ? nb::object(nb::make_tuple(found->mean, found->mean_error,
                                        to_triples({found->value, found->error}), to_columns(found->running)))
            : nb::none();
  return figures;
}

nb::tuple to_tuple(particles::Bodies bodies) {
  return nb::make_tuple(to_array(std::move(bodies.masses)), to_triples(std::move(bodies.positions)),
                        to_triples(std::move(bodies.velocities)), nb::tuple(to_list(bodies.names)));
}

nb::tuple read_bodies(Session& session, const nb::bytes& name) {
  const std::string path(name.c_str(), name.size());
  std::vector<std::string> notes;
  particles::Bodies bodies;
  session.run(Session::unknown_seconds, [&](Context& context) {
    bodies = particles::read_bodies(
        path, [&](std::string_view note) { notes.emplace_back(note); }, context.options().cancellation);
  });
  return nb::make_tuple(to_tuple(std::move(bodies)), to_list(notes));
}

nb::tuple plummer(Session& session, std::int64_t count, std::uint64_t seed) {
  particles::Bodies bodies;
  session.run(Session::unknown_seconds,
              [&](Context& /*context*/) { bodies = particles::plummer(count, seed); });
  return to_tuple(std::move(bodies));
}

nb::dict nbody(Session& session, const Reals& masses, const Triples& positions, const Triples& velocities,
               std::vector<std::string> names, nb::dict arguments) {
  using enum particles::Integrator;
  const Keywords keywords(std::move(arguments));
  Simulation run(keywords, "headrace.particles");
  const particles::Bodies bodies{{masses.data(), masses.data() + masses.size()},
                                 to_vectors(positions),
                                 to_vectors(velocities),
                                 std::move(names)};
  const particles::NbodyOptions options{
      keywords.number("until"),
      keywords.number("gravity"),
      keywords.number("softening"),
      keywords.has("algorithm") ? std::optional(keywords.choice<particles::Integrator>(
                                      "algorithm", {{"hermite", hermite}, {"leapfrog", leapfrog}}))
                                : std::nullopt,
      keywords.number_if_given("dt"),
      keywords.number_if_given("accuracy"),
      precision_of(keywords, "single"),
      keywords.number_if_given("snapshot_every"),
      run.options()};
  particles::NbodyResult result;
  run.run(
      session, [&](Context& context) { result = particles::nbody(context, bodies, options); },
      [&](CpuExecutor& /*cpu*/) { return particles::draw_bodies(result); });
  nb::dict figures = run.figures(result);
  figures["bodies"] = to_tuple(std::move(result.bodies));
  figures["energy"] = result.energy;
  figures["energy_error"] = result.energy_error;
  figures["energies"] = to_columns(result.energies);
  return figures;
}

}  // namespace

void bind_particles(nb::module_& module) {
  using nb::literals::operator""_a;
  bind_systems(module);
  module.def("energy", energy, "session"_a, "system"_a, "keywords"_a);
  module.def("md", md, "session"_a, "system"_a, "settings"_a, "protocol"_a, "keywords"_a);
  module.def("read_bodies", read_bodies, "session"_a, "path"_a);
  module.def("plummer", plummer, "session"_a, "count"_a, "seed"_a);
  module.def("nbody", nbody, "session"_a, "masses"_a, "positions"_a, "velocities"_a, "names"_a, "keywords"_a);
}

}  // namespace headrace::python
