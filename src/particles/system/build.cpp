// Making systems: crystals, and copies of another.
#include <fmt/core.h>

#include <algorithm>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/elements.hpp"

namespace headrace::particles {
namespace {

void check_count(std::int64_t each, const std::array<int, 3>& copies) {
  const double atoms = static_cast<double>(each) * copies[0] * copies[1] * copies[2];
  if (std::ranges::min(copies) < 1 || atoms >= 0x1p28) {
    throw InputError(fmt::format("{} x {} x {} cells would have {:.3g} atoms; there must be from 1 to 2^28",
                                 copies[0], copies[1], copies[2], atoms));
  }
}

template <class T>
void extend(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

template <class Term>
void extend(std::vector<Term>& all, const std::vector<Term>& more, int offset) {
  for (Term term : more) {
    std::ranges::for_each(term.atoms, [&](int& atom) { atom += offset; });
    all.push_back(term);
  }
}

void extend(Amber& all, const Amber& more) {
  const auto offset = static_cast<int>(all.atoms.size());
  for (const Amber::Atom& atom : more.atoms) {
    all.atoms.emplace_back(atom).residue += static_cast<int>(all.residues.size());
  }
  extend(all.residues, more.residues);
  extend(all.bonds, more.bonds, offset);
  extend(all.angles, more.angles, offset);
  extend(all.torsions, more.torsions, offset);
  extend(all.scaled_pairs, more.scaled_pairs, offset);
  extend(all.torsion_pairs, more.torsion_pairs, offset);
  for (const auto& [one, other] : more.exclusions) {
    all.exclusions.push_back({one + offset, other + offset});
  }
}

double known_constant(const CrystalOptions& options) {
  std::vector<std::string_view> symbols;
  symbols.reserve(options.elements.size());
  for (const std::string& name : options.elements) {
    symbols.push_back(symbol_of(element_named(name)));
  }
  std::ranges::sort(symbols);
  using Known = std::pair<std::vector<std::string_view>, double>;
  // Those of least energy under Tersoff's parameters of 1989.
  for (const auto& [elements, constant] :
       {Known{{"C"}, 3.566}, {{"Si"}, 5.432}, {{"Ge"}, 5.657}, {{"C", "Si"}, 4.321}}) {
    if (options.lattice == Lattice::diamond && elements == symbols) {
      return constant;
    }
  }
  throw InputError("this crystal needs its lattice constant");
}

/// The second sublattice, if there is one, is the first moved by its offset.
std::vector<Vector> basis_of(Lattice lattice, bool has_two) {
  const bool is_face_centred =
      lattice == Lattice::diamond || lattice == Lattice::fcc || (lattice == Lattice::cubic && has_two);
  std::vector<Vector> basis =
      is_face_centred ? std::vector<Vector>{{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}}
                      : std::vector<Vector>{{0, 0, 0}};
  if (lattice == Lattice::fcc && has_two) {
    throw InputError("the fcc lattice takes one element");
  }
  if (lattice == Lattice::diamond || lattice == Lattice::bcc || has_two) {
    const double offset = lattice == Lattice::diamond ? 0.25 : 0.5;
    for (std::size_t place = 0, count = basis.size(); place < count; ++place) {
      const Vector moved = basis[place] + Vector{offset, offset, offset};
      basis.push_back({std::fmod(moved.x, 1), std::fmod(moved.y, 1), std::fmod(moved.z, 1)});
    }
  }
  return basis;
}

}  // namespace

std::string_view energy_unit(Units units) {
  return units == Units::metal ? "eV" : units == Units::real ? "kcal/mol" : "epsilon";
}

System repeat(const System& system, const std::array<int, 3>& copies) {
  check_atoms(system);
  check_count(system.size(), copies);
  System all = system;
  for (int axis = 0; axis < 3; ++axis) {
    if (copies[axis] > 1 && !system.cell.periodic[axis]) {
      throw InputError(
          fmt::format("the system cannot be repeated along {}, where it is not periodic", "xyz"[axis]));
    }
    all.cell.edges[axis] = copies[axis] * system.cell.edges[axis];
  }
  for (int copy = 1; copy < copies[0] * copies[1] * copies[2]; ++copy) {
    const std::array steps{copy % copies[0], copy / copies[0] % copies[1], copy / copies[0] / copies[1]};
    const Vector shift = combine(system.cell.edges, {1.0 * steps[0], 1.0 * steps[1], 1.0 * steps[2]});
    for (const Vector& position : system.positions) {
      all.positions.push_back(position + shift);
    }
    extend(all.velocities, system.velocities);
    extend(all.masses, system.masses);
    extend(all.types, system.types);
    all.ids.clear();
    if (system.amber) {
      extend(*all.amber, *system.amber);
    }
  }
  return all;
}

System crystal(const CrystalOptions& options) {
  if (options.elements.empty() || options.elements.size() > 2) {
    throw InputError("a crystal has one element or two");
  }
  for (const std::string& name : options.elements) {
    if (element_named(name) == 0) {
      throw InputError(fmt::format("{} is not an element", io::quote(name)));
    }
  }
  const double constant = options.constant ? *options.constant : known_constant(options);
  require_positive(constant, "the lattice constant");
  System unit{.cell = cell_of({{constant, constant, constant}, {90, 90, 90}}),
              .type_names = options.elements};
  const std::vector<Vector> basis = basis_of(options.lattice, options.elements.size() == 2);
  for (std::size_t place = 0; place < basis.size(); ++place) {
    unit.positions.push_back(constant * basis[place]);
    unit.types.push_back(static_cast<int>(place * options.elements.size() / basis.size()));
    unit.masses.push_back(mass_of(element_named(options.elements[unit.types.back()])));
  }
  System all = repeat(unit, options.cells);
  if (options.vacuum) {
    require_positive(*options.vacuum, "the vacuum");
    all.cell.periodic[2] = false;
    all.cell.edges[2].z += 2 * *options.vacuum;
    std::ranges::for_each(all.positions, [&](Vector& position) { position.z += *options.vacuum; });
  }
  return all;
}

}  // namespace headrace::particles
