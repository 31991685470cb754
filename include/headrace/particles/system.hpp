// Atoms in a cell, with the force field between them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/particles/force_fields.hpp"
#include "headrace/particles/vector.hpp"

namespace headrace::particles {

/// `metal` has energies in eV and `real` in kcal/mol. Both have angstroms, picoseconds, daltons, kelvins and
/// bars. In `reduced` units Boltzmann's constant is 1, and nothing is converted.
enum class Units : std::uint8_t { metal, real, reduced };

/// `eV`, `kcal/mol` or `epsilon`.
std::string_view energy_unit(Units units);

struct Cell {
  /// They span a volume, also where they are not periodic. Atoms may lie outside it.
  std::array<Vector, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vector origin{};
  std::array<bool, 3> periodic{};

  HEADRACE_FIELDS(edges, origin, periodic)

  double volume() const { return dot(edges[0], cross(edges[1], edges[2])); }
  bool is_periodic() const { return periodic[0] && periodic[1] && periodic[2]; }
  bool is_free() const { return !periodic[0] && !periodic[1] && !periodic[2]; }
};

struct System {
  Units units = Units::metal;
  Cell cell{};
  std::vector<Vector> positions{};   ///< Molecules are whole: no bond crosses to another image.
  std::vector<Vector> velocities{};  ///< There may be none.
  std::vector<double> masses{};
  std::vector<int> types{};
  std::vector<std::string> type_names{};  ///< One for each type: its element, if that is known.
  std::vector<std::int64_t> ids{};        ///< For messages and files. Without any, atoms count from 1.

  /// It has one of these.
  std::optional<Tersoff> tersoff{};
  std::optional<LennardJones> lennard_jones{};
  std::optional<Amber> amber{};

  HEADRACE_FIELDS(units, cell, positions, velocities, masses, types, type_names, ids, tersoff, lennard_jones,
                  amber)

  std::int64_t size() const { return std::ssize(positions); }
  std::int64_t id(std::int64_t atom) const { return ids.empty() ? atom + 1 : ids[atom]; }
};

/// So many copies along each edge, with their topology.
System repeat(const System& system, const std::array<int, 3>& copies);

enum class Lattice : std::uint8_t { diamond, fcc, bcc, cubic };

struct CrystalOptions {
  Lattice lattice = Lattice::diamond;
  /// One, or two that take turns: zinc blende, caesium chloride or rock salt.
  std::vector<std::string> elements{"Si"};
  /// The cubic cell's edge. It is known for the diamond lattices of C, Si, Ge and SiC.
  std::optional<double> constant{};
  std::array<int, 3> cells{4, 4, 4};
  /// A film is free along z, and has this much room on either side.
  std::optional<double> vacuum{};
};

/// It has no force field yet: see `set_force_field`.
System crystal(const CrystalOptions& options);

}  // namespace headrace::particles
