#include "particles/system/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/core/error.hpp"
#include "particles/system/cell.hpp"

namespace headrace::particles {
namespace {

void require(bool holds, std::string_view cause) {
  if (!holds) {
    throw InputError(std::string(cause));
  }
}

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_table(const std::vector<double>& table, std::size_t types, std::string_view name) {
  require(table.size() == types * types && all_finite(table),
          fmt::format("{} needs a finite value for each pair of the {} types", name, types));
  for (std::size_t place = 0; place < table.size(); ++place) {
    require(table[place] == table[place % types * types + place / types],
            fmt::format("{} must be symmetric", name));
  }
}

void check_field(const Tersoff& tersoff, const System& system) {
  const std::size_t types = system.type_names.size();
  require(system.units == Units::metal, "Tersoff's potential is in metal units");
  require(tersoff.entries.size() == types * types * types,
          "Tersoff's potential needs an entry for each triple of types");
  for (std::size_t place = 0; place < tersoff.entries.size(); ++place) {
    const Tersoff::Entry& entry = tersoff.entries[place];
    const bool is_pair = place % types == place / types % types;
    const double least =
        std::min({entry.gamma, entry.c, entry.n, entry.beta, entry.lambda1, entry.lambda2, entry.attraction,
                  entry.repulsion, entry.half_width, entry.radius - entry.half_width});
    const double sum = std::apply([](const auto&... values) { return (values + ...); }, entry.fields());
    if (!std::isfinite(sum) || (entry.m != 1 && entry.m != 3) || least < 0 || entry.d <= 0 ||
        entry.radius <= 0 || (is_pair && entry.n == 0)) {
      throw InputError(
          fmt::format("Tersoff's entry for {} {} {} is not sound: m must be 1 or 3, d, n and R above 0, R at "
                      "least D, and none but lambda3 and costheta0 negative",
                      system.type_names[place / types / types], system.type_names[place / types % types],
                      system.type_names[place % types]));
    }
  }
}

void check_field(const LennardJones& field, const System& system) {
  check_table(field.epsilon, system.type_names.size(), "epsilon");
  check_table(field.sigma, system.type_names.size(), "sigma");
  require(std::ranges::min(field.epsilon) >= 0 && std::ranges::min(field.sigma) >= 0 &&
              std::ranges::max(field.sigma) > 0,
          "epsilon and sigma must not be negative, and some sigma must be above 0");
  require_positive(field.cutoff, "the cutoff");
  require(!field.tail || system.cell.is_periodic(),
          "the tail correction needs a cell that is periodic along all axes");
}

template <class Term>
void check_terms(const std::vector<Term>& terms, const System& system, std::string_view name) {
  for (const Term& term : terms) {
    for (const int atom : term.atoms) {
      if (atom < 0 || atom >= system.size() || std::ranges::count(term.atoms, atom) > 1) {
        throw InputError(fmt::format("{} names atom {}, which is not there or which it names twice", name,
                                     atom + std::int64_t{1}));
      }
    }
  }
}

void check_electrostatics(const Amber& amber, const System& system) {
  if (amber.electrostatics == Electrostatics::pme) {
    require(system.cell.is_periodic(), "PME needs a box, and the coordinates have none");
    require(amber.cutoff >= 4 && amber.cutoff <= 50,
            fmt::format("the cutoff is {:g} A, and must be from 4 to 50; write a unit, as in 0.9nm",
                        amber.cutoff));
    require(amber.tolerance == 0 || (amber.tolerance >= 1e-8 && amber.tolerance <= 1e-2),
            "PME's tolerance must be from 1e-8 to 1e-2");
    return;
  }
  require(system.cell.is_free(), "only PME takes a periodic cell");
  for (int atom = 0; atom < system.size() && amber.electrostatics != Electrostatics::vacuum; ++atom) {
    if (!(amber.atoms[atom].born_radius > 0.1)) {
      throw InputError(
          fmt::format("generalised Born needs each atom's radius (RADII and SCREEN), and {} has none",
                      describe_atom(system, atom)));
    }
  }
}

void check_field(const Amber& amber, const System& system) {
  require(system.units == Units::real, "AMBER's force fields are in real units");
  require(std::ssize(amber.atoms) == system.size(),
          "the topology has another number of atoms than the system");
  for (const Amber::Atom& atom : amber.atoms) {
    require(atom.residue >= 0 && atom.residue < std::ssize(amber.residues) && std::isfinite(atom.charge),
            "an atom has no residue or no finite charge");
  }
  check_table(amber.repulsion, system.type_names.size(), "Lennard-Jones's A");
  check_table(amber.dispersion, system.type_names.size(), "Lennard-Jones's B");
  check_terms(amber.bonds, system, "a bond");
  check_terms(amber.angles, system, "an angle");
  check_terms(amber.torsions, system, "a torsion");
  check_terms(amber.scaled_pairs, system, "a 1-4 pair");
  check_terms(amber.torsion_pairs, system, "a CMAP term");
  for (const auto& [one, other] : amber.exclusions) {
    require(one != other && std::min(one, other) >= 0 && std::max(one, other) < system.size(),
            "an exclusion names an atom that is not there");
  }
  for (const Amber::TorsionPair& pair : amber.torsion_pairs) {
    require(pair.map >= 0 && pair.map < std::ssize(amber.maps), "a CMAP term names a map that is not there");
  }
  for (const std::vector<double>& map : amber.maps) {
    require(!map.empty() &&
                std::pow(std::round(std::sqrt(map.size())), 2) == static_cast<double>(map.size()) &&
                all_finite(map),
            "a CMAP grid must be square and finite");
  }
  check_electrostatics(amber, system);
}

}  // namespace

void require_positive(double value, std::string_view name) {
  if (!(value > 0 && std::isfinite(value))) {
    throw InputError(fmt::format("{} is {:g}, and must be above 0", name, value));
  }
}

void check_atoms(const System& system) {
  const std::size_t count = system.positions.size();
  require(count > 0 && count < 1U << 30, "a system has from 1 to 2^30 - 1 atoms");
  require(system.masses.size() == count && system.types.size() == count &&
              (system.velocities.empty() || system.velocities.size() == count) &&
              (system.ids.empty() || system.ids.size() == count),
          "the positions, velocities, masses, types and ids must be equally many");
  const Cell& cell = system.cell;
  require(cell.volume() > 1e-6 * length(cell.edges[0]) * length(cell.edges[1]) * length(cell.edges[2]) &&
              is_finite(cell.origin),
          "the cell's edges must be finite and right-handed, and span a volume");
  for (std::size_t atom = 0; atom < count; ++atom) {
    const char* const fault =
        !(square(system.positions[atom]) < 1e14) ? "a position that is not finite, or beyond 1e7"
        : !system.velocities.empty() && !is_finite(system.velocities[atom]) ? "a velocity that is not finite"
        : system.types[atom] < 0 || system.types[atom] >= std::ssize(system.type_names)
            ? "a type that has no name"
            : nullptr;
    if (fault != nullptr) {
      throw InputError(fmt::format("atom {} has {}", system.id(static_cast<std::int64_t>(atom)), fault));
    }
  }
}

void check_system(const System& system) {
  check_atoms(system);
  require((system.tersoff ? 1 : 0) + (system.lennard_jones ? 1 : 0) + (system.amber ? 1 : 0) == 1,
          "a system needs one force field");
  system.tersoff ? check_field(*system.tersoff, system)
  : system.amber ? check_field(*system.amber, system)
                 : check_field(*system.lennard_jones, system);
  for (int atom = 0; atom < system.size(); ++atom) {
    const double mass = system.masses[atom];
    if (!std::isfinite(mass) ||
        (system.amber && system.amber->atoms[atom].element == 0 ? mass != 0 : mass <= 0)) {
      throw InputError(fmt::format("{} has the mass {:g}", describe_atom(system, atom), mass));
    }
  }
}

std::string describe_atom(const System& system, int atom) {
  if (!system.amber) {
    return fmt::format("atom {}", system.id(atom));
  }
  const Amber::Atom& entry = system.amber->atoms[atom];
  return fmt::format("atom {} ({} of {} {})", system.id(atom), entry.name,
                     system.amber->residues[entry.residue], entry.residue + 1);
}

}  // namespace headrace::particles
