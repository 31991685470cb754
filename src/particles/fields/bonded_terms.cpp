#include "particles/fields/bonded_terms.hpp"

#include <iterator>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"
#include "particles/system/units.hpp"

namespace headrace::particles {
namespace {

template <class Term, class Keeps>
Buffer<Term> upload_those(Executor& executor, const std::vector<Term>& terms, const Keeps& keeps) {
  std::vector<Term> kept;
  std::ranges::copy_if(terms, std::back_inserter(kept), keeps);
  return {executor, view_of(kept)};
}

double charges_of(const Amber& amber, const std::array<int, 2>& atoms) {
  return coulomb_constant * amber.atoms[atoms[0]].charge * amber.atoms[atoms[1]].charge;
}

/// Gives one member of the nodes the slopes of the periodic cubic splines through another.
void differentiate(std::span<MapNode> nodes, int side, bool along_first, int from, int to) {
  const auto at = [&](int line, int place) -> MapNode& {
    const int within = (place + side) % side;
    return nodes[along_first ? within * side + line : line * side + within];
  };
  // Each of Gauss and Seidel's sweeps takes off two thirds of the error.
  for (int sweep = 0; sweep < 40; ++sweep) {
    for (int line = 0; line < side; ++line) {
      for (int place = 0; place < side; ++place) {
        const MapNode& before = at(line, place - 1);
        const MapNode& after = at(line, place + 1);
        at(line, place)[to] = (3 * (after[from] - before[from]) - after[to] - before[to]) / 4;
      }
    }
  }
}

}  // namespace

BondedTerms::BondedTerms(Executor& executor, const System& system, const Rigging& rigging, double alpha)
    : executor_(&executor), alpha_(alpha) {
  const Amber& amber = *system.amber;
  const auto all_have_mass = [&](const auto& term) {
    return std::ranges::all_of(term.atoms, [&](int atom) { return amber.atoms[atom].element > 0; });
  };
  torsion_pairs_ = {executor, view_of(amber.torsion_pairs)};
  torsions_ = upload_those(executor, amber.torsions,
                           [](const Amber::Torsion& torsion) { return torsion.height != 0; });
  angles_ = upload_those(executor, amber.angles, [&](const Amber::Spring<3>& angle) {
    return all_have_mass(angle) && !rigging.holds(angle.atoms[0], angle.atoms[2]);
  });
  bonds_ = upload_those(executor, amber.bonds, [&](const Amber::Spring<2>& bond) {
    return all_have_mass(bond) && !rigging.holds(bond.atoms[0], bond.atoms[1]);
  });
  std::vector<SpecialPair> scaled;
  for (const auto& [atoms, charge_factor, factor] : amber.scaled_pairs) {
    const std::size_t pair = system.types[atoms[0]] * system.type_names.size() + system.types[atoms[1]];
    scaled.push_back({atoms, charge_factor * charges_of(amber, atoms), factor * amber.repulsion[pair],
                      factor * amber.dispersion[pair]});
  }
  scaled_pairs_ = {executor, view_of(scaled)};
  set_exclusions(amber, rigging);
  set_maps(amber);
}

void BondedTerms::set_exclusions(const Amber& amber, const Rigging& rigging) {
  std::vector<std::array<int, 2>> both_ways = amber.exclusions;
  std::ranges::transform(amber.scaled_pairs, std::back_inserter(both_ways), &Amber::ScaledPair::atoms);
  for (std::size_t place = 0, count = both_ways.size(); place < count; ++place) {
    both_ways.push_back({both_ways[place][1], both_ways[place][0]});
  }
  std::ranges::sort(both_ways);
  both_ways.erase(std::unique(both_ways.begin(), both_ways.end()), both_ways.end());

  std::vector<int> starts(amber.atoms.size() + 1);
  std::vector<int> others;
  std::vector<SpecialPair> pairs;
  for (const std::array<int, 2>& atoms : both_ways) {
    ++starts[atoms[0] + 1];
    others.push_back(atoms[1]);
    if (alpha_ > 0 && atoms[0] < atoms[1] && charges_of(amber, atoms) != 0) {
      pairs.push_back({atoms, charges_of(amber, atoms)});
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  held_pairs_ = std::ssize(std::ranges::stable_partition(
      pairs, [&](const SpecialPair& pair) { return !rigging.holds(pair.atoms[0], pair.atoms[1]); }));
  starts_ = {*executor_, view_of(starts)};
  others_ = {*executor_, view_of(others)};
  excluded_pairs_ = {*executor_, view_of(pairs)};
}

void BondedTerms::set_maps(const Amber& amber) {
  std::vector<MapGrid> grids;
  std::vector<MapNode> nodes;
  for (const std::vector<double>& map : amber.maps) {
    const MapGrid grid = grids.emplace_back(
        MapGrid{static_cast<int>(nodes.size()), static_cast<int>(std::lround(std::sqrt(map.size())))});
    std::ranges::transform(map, std::back_inserter(nodes), [](double energy) { return MapNode{energy}; });
    const std::span<MapNode> own = std::span(nodes).subspan(grid.first_node);
    differentiate(own, grid.side, true, 0, 1);
    differentiate(own, grid.side, false, 0, 2);
    differentiate(own, grid.side, true, 2, 3);
  }
  grids_ = {*executor_, view_of(grids)};
  nodes_ = {*executor_, view_of(nodes)};
}

void BondedTerms::add_forces(const Pass& pass) const {
  const BondedJob job{pass,          torsion_pairs_.view(), torsions_.view(),       angles_.view(),
                      bonds_.view(), scaled_pairs_.view(),  excluded_pairs_.view(), held_pairs_,
                      alpha_,        grids_.data(),         nodes_.data()};
  kernel::dispatch(*executor_, [&](auto& device) { add_bonded(device, job); });
}

}  // namespace headrace::particles
