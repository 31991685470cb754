#include "particles/engine/rigging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "particles/system/checks.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {
namespace {

Group group_of_water(const Water& water, const BondGraph& graph, const std::map<int, double>& angles,
                     bool is_rigid, const System& system) {
  const auto [oxygen, one, other] = water.atoms;
  const double first = *graph.length(oxygen, one);
  const double second = *graph.length(oxygen, other);
  const std::optional<double> across = graph.length(one, other);
  if (!across && !angles.contains(oxygen)) {
    throw InputError(fmt::format("the water of {} has neither an angle nor a bond between its hydrogens",
                                 describe_atom(system, oxygen)));
  }
  const double squared =
      across ? *across * *across
             : first * first + second * second - 2 * first * second * std::cos(angles.at(oxygen));
  return {.atoms = {oxygen, one, other},
          .count = 3,
          .constraints = is_rigid ? 3 : 0,
          .site = water.site,
          .site_weight = water.site < 0
                             ? 0
                             : *graph.length(oxygen, water.site) / std::sqrt(4 * first * second - squared),
          .squared_lengths = {first * first, second * second, squared}};
}

Group group_around(int atom, const BondGraph& graph, const System& system) {
  Group group{.atoms = {atom}};
  for (const BondGraph::Link& link : graph.links(atom)) {
    if (system.amber->atoms[link.atom].element != 1) {
      continue;
    }
    if (group.count == Group::most_atoms || graph.links(link.atom).size() > 1) {
      throw InputError(
          fmt::format("the bonds to hydrogen of {} cannot be held: it has more than four, or one has another "
                      "bond; constrain only water",
                      describe_atom(system, atom)));
    }
    group.squared_lengths[group.constraints++] = link.length * link.length;
    group.atoms[group.count++] = link.atom;
  }
  return group;
}

}  // namespace

Rigging::Rigging(const System& system, Constraints constraints) {
  if (!system.amber) {
    return;
  }
  const Amber& amber = *system.amber;
  const BondGraph graph(amber);
  std::map<int, double> angles;
  for (const Amber::Spring<3>& angle : amber.angles) {
    if (amber.atoms[angle.atoms[0]].element == 1 && amber.atoms[angle.atoms[2]].element == 1) {
      angles[angle.atoms[1]] = angle.rest;
    }
  }
  for (int atom = 0; atom < system.size(); ++atom) {
    if (const std::optional<Water> water = graph.water_of(atom)) {
      if (constraints != Constraints::none || water->site >= 0) {
        groups_.push_back(group_of_water(*water, graph, angles, constraints != Constraints::none, system));
      }
    } else if (constraints == Constraints::hydrogen && amber.atoms[atom].element > 1) {
      groups_.push_back(group_around(atom, graph, system));
    }
  }
  std::ranges::stable_sort(groups_, std::greater(),
                           [](const Group& group) { return std::pair(group.constraints, group.count); });
  group_of_.assign(system.size(), -1);
  for (int number = 0; number < std::ssize(groups_); ++number) {
    const Group& group = groups_[number];
    std::for_each_n(group.atoms.begin(), group.count, [&](int atom) { group_of_[atom] = number; });
    group_of_[group.site >= 0 ? group.site : group.atoms[0]] = number;
  }
  for (int atom = 0; atom < system.size(); ++atom) {
    if (group_of_[atom] < 0 && amber.atoms[atom].element == 0) {
      throw InputError(
          fmt::format("extra points are supported only as the fourth site of water, and {} is another",
                      describe_atom(system, atom)));
    }
    if (group_of_[atom] < 0) {
      group_of_[atom] = static_cast<int>(groups_.size());
      groups_.push_back({.atoms = {atom}});
    }
  }
}

std::int64_t Rigging::constraints() const {
  std::int64_t count = 0;
  for (const Group& group : groups_) {
    count += group.constraints;
  }
  return count;
}

bool Rigging::holds(int one, int other) const {
  const Group& group = groups_[group_of_[one]];
  return group_of_[one] == group_of_[other] && group.constraints > 0 &&
         (group.constraints == group.count || one == group.atoms[0] || other == group.atoms[0]);
}

}  // namespace headrace::particles
