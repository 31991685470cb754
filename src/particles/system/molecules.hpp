// What follows from a topology's bonds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/particles/system.hpp"

namespace headrace::particles {

struct Water {
  std::array<int, 3> atoms;  ///< The oxygen is first.
  int site = -1;
};

class BondGraph {
 public:
  struct Link {
    int atom;
    double length;  ///< At rest.
  };

  explicit BondGraph(const Amber& amber);

  const std::vector<Link>& links(int atom) const { return links_[atom]; }
  std::optional<double> length(int one, int other) const;
  /// If the atom is the oxygen of one.
  std::optional<Water> water_of(int atom) const;
  std::vector<bool> in_water() const;

  /// For each atom the one through which a search from the first of its molecule reaches it, in the order of
  /// that search. A first atom has itself.
  std::vector<std::array<int, 2>> walk() const;

 private:
  const Amber* amber_;
  std::vector<std::vector<Link>> links_;
};

/// Moves atoms by whole edges, so that no bond crosses the cell.
void make_whole(System& system);

/// Moves each molecule's centre into the cell.
class Wrapper {
 public:
  explicit Wrapper(const System& system);
  void wrap(std::vector<Vector>& positions, const Cell& cell) const;

 private:
  std::vector<int> first_atoms_;  ///< Of each atom's molecule, if there is a topology.
};

/// Outside water, gives hydrogen this mass at the cost of the atom that it is bound to.
void repartition(System& system, double hydrogen_mass);

/// A flag for each atom. See Stage::restrained.
std::vector<std::uint8_t> select_atoms(const System& system, std::string_view selection);

}  // namespace headrace::particles
