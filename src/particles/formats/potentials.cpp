#include "particles/formats/potentials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/elements.hpp"

namespace headrace::particles {
namespace {

/// 0 if it has no atom or no mass.
double mass_of_type(const System& system, int type) {
  const auto first = std::ranges::find(system.types, type) - system.types.begin();
  return first < system.size() ? system.masses[first] : 0;
}

/// The one of the names that is, or else that is of, a species.
std::optional<std::string> name_for(const std::string& species, const std::vector<std::string>& names) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    if (io::lower_case(name) == io::lower_case(species)) {
      return name;
    }
    if (element_named(name) > 0 && element_named(name) == element_named(species)) {
      found.push_back(name);
    }
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

void take_given_names(Configuration& configuration, const SystemOptions& options) {
  std::vector<std::string>& names = configuration.system.type_names;
  const bool all_match = std::ranges::all_of(
      names, [&](const std::string& name) { return name_for(name, options.elements).has_value(); });
  if (configuration.names_are_species && all_match) {
    std::ranges::transform(names, names.begin(),
                           [&](const std::string& name) { return *name_for(name, options.elements); });
  } else if (options.elements.size() == names.size()) {
    names = options.elements;
  } else {
    throw InputError(fmt::format("{} elements are named, and the system has {} types",
                                 options.elements.size(), names.size()));
  }
}

void name_types(System& system, const TersoffFile& file, const SystemOptions& options) {
  const std::vector<std::string> known = file.elements();
  for (int type = 0; type < std::ssize(system.type_names); ++type) {
    std::string& name = system.type_names[type];
    const double mass = mass_of_type(system, type);
    const std::optional<std::string> found =
        name_for(name.empty() && mass > 0 ? std::string(symbol_of(element_weighing(mass))) : name, known);
    if (!found) {
      throw InputError(fmt::format("{}; name each type's element as {} does, which has {}",
                                   name.empty()
                                       ? fmt::format("the element of type {} is not clear", type + 1)
                                       : fmt::format("{} is not clear or not there", io::quote(name)),
                                   file.name, fmt::join(known, ", ")));
    }
    const double usual = mass_of(element_named(*found));
    if (name.empty()) {
      warn(options, fmt::format("type {} is taken to be {}, by its mass", type + 1, *found));
    } else if (mass > 0 && usual > 0 && std::abs(mass - usual) > 0.2 * usual) {
      warn(options, fmt::format("type {} is {} and has the mass {:g}; are the elements in the right order?",
                                type + 1, *found, mass));
    }
    name = *found;
  }
}

void set_tersoff(System& system, const SystemOptions& options) {
  refuse_option(
      !options.epsilon.empty() || !options.sigma.empty() || options.mixing || options.shift || options.tail,
      "epsilon, sigma, mixing, a shift or a tail", "Lennard-Jones");
  refuse_option(options.cutoff.has_value(), "a cutoff",
                "Lennard-Jones and PME, as Tersoff's is among its parameters");
  const TersoffFile file = read_tersoff(io::Input(options.potential));
  name_types(system, file, options);
  if (system.type_names.size() > 32) {
    throw InputError("Tersoff's potential takes up to 32 types");
  }
  system.tersoff.emplace();
  for (const std::string& own : system.type_names) {
    for (const std::string& bound : system.type_names) {
      for (const std::string& third : system.type_names) {
        const auto found = file.entries.find({own, bound, third});
        if (found == file.entries.end()) {
          throw InputError(fmt::format("{} has no entry for {} {} {}", file.name, own, bound, third));
        }
        system.tersoff->entries.push_back(found->second);
      }
    }
  }
}

/// Of epsilon at place 0, or of sigma at place 1.
std::vector<double> mixed_table(const Configuration& configuration, const std::vector<double>& given,
                                int place, Mixing mixing) {
  const auto types = static_cast<int>(configuration.system.type_names.size());
  const char* const name = place == 0 ? "epsilon" : "sigma";
  if (given.size() > 1 && std::ssize(given) != types) {
    throw InputError(fmt::format("{} has {} values, and the system {} types", name, given.size(), types));
  }
  const auto in_file = [&](int one, int other) {
    const auto found = configuration.pair_coefficients.find({std::min(one, other), std::max(one, other)});
    return given.empty() && found != configuration.pair_coefficients.end()
               ? std::optional(found->second[place])
               : std::nullopt;
  };
  const auto own = [&](int type) {
    const double value =
        given.empty() ? in_file(type, type).value_or(configuration.system.units == Units::reduced ? 1 : -1)
                      : given[type % given.size()];
    if (!(value >= 0)) {
      throw InputError(fmt::format("Lennard-Jones needs {} for type {}, of 0 or more", name, type + 1));
    }
    return value;
  };
  std::vector<double> table;
  for (int pair = 0; pair < types * types; ++pair) {
    const double one = own(pair / types);
    const double other = own(pair % types);
    table.push_back(in_file(pair / types, pair % types)
                        .value_or(one == other                  ? one
                                  : mixing == Mixing::geometric ? std::sqrt(one * other)
                                                                : (one + other) / 2));
  }
  return table;
}

void set_lennard_jones(Configuration& configuration, const SystemOptions& options) {
  LennardJones field{mixed_table(configuration, options.epsilon, 0, Mixing::geometric),
                     mixed_table(configuration, options.sigma, 1, options.mixing.value_or(Mixing::geometric)),
                     0, options.shift, options.tail.value_or(false)};
  std::optional<double> cutoff = options.cutoff;
  for (const auto& [types, values] : configuration.pair_coefficients) {
    if (!options.cutoff && values.size() > 2 &&
        std::exchange(cutoff, values[2]).value_or(values[2]) != values[2]) {
      throw InputError("the pairs have different cutoffs, which is not supported; give one for all");
    }
  }
  field.cutoff = cutoff.value_or(2.5 * std::ranges::max(field.sigma));
  if (!cutoff && !configuration.pair_coefficients.empty()) {
    warn(options, fmt::format("the file's coefficients have no cutoff, so {:g} is taken", field.cutoff));
  }
  configuration.system.lennard_jones = std::move(field);
}

}  // namespace

void warn(const SystemOptions& options, std::string_view message) {
  if (options.on_warning) {
    options.on_warning(message);
  }
}

void refuse_option(bool is_given, std::string_view name, std::string_view others) {
  if (is_given) {
    throw InputError(fmt::format("{} is for {}", name, others));
  }
}

System with_potential(Configuration configuration, const SystemOptions& options) {
  refuse_option(!options.coordinates.empty() || options.electrostatics || options.pme_tolerance,
                "a file of coordinates, PME or generalised Born", "an AMBER topology");
  if (options.potential.empty() && !configuration.is_lennard_jones && options.epsilon.empty() &&
      options.sigma.empty()) {
    throw InputError("the system needs a potential: a file of Tersoff's parameters, or lj");
  }
  System& system = configuration.system;
  const bool is_tersoff = !options.potential.empty() && io::lower_case(options.potential.string()) != "lj";
  system.units =
      options.units.value_or(configuration.units.value_or(is_tersoff ? Units::metal : Units::reduced));
  if (!is_tersoff && !options.units && !configuration.units && configuration.names_are_species &&
      (!system.velocities.empty() || !options.epsilon.empty())) {
    throw InputError("the file does not tell the units for Lennard-Jones; give them as lj, metal or real");
  }
  system.cell.periodic = options.periodic.value_or(system.cell.periodic);
  const Vector wraps = periodic_axes(system.cell);
  for (std::size_t atom = 0; atom < configuration.images.size(); ++atom) {
    system.positions[atom] += combine(system.cell.edges, wraps * configuration.images[atom]);
  }
  if (!is_tersoff && !options.units && !configuration.units &&
      std::ranges::any_of(system.masses, [](double mass) { return mass > 3; })) {
    warn(options,
         "the file does not tell its units, so reduced ones are taken; for others give metal or real");
  }
  system.tersoff.reset();
  system.lennard_jones.reset();
  check_atoms(system);
  if (!options.elements.empty()) {
    take_given_names(configuration, options);
  }
  is_tersoff ? set_tersoff(system, options) : set_lennard_jones(configuration, options);
  std::vector<double> usual_masses;
  for (std::string& name : system.type_names) {
    usual_masses.push_back(system.units == Units::reduced ? 1 : mass_of(element_named(name)));
    name = name.empty() ? std::to_string(usual_masses.size()) : name;
  }
  for (std::int64_t atom = 0; atom < system.size(); ++atom) {
    system.masses[atom] = system.masses[atom] == 0 ? usual_masses[system.types[atom]] : system.masses[atom];
  }
  if (configuration.has_own_time && system.units == Units::real) {
    std::ranges::for_each(system.velocities, [](Vector& velocity) { velocity = 1000 * velocity; });
  }
  return std::move(system);
}

}  // namespace headrace::particles
