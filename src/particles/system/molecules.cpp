#include "particles/system/molecules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/checks.hpp"

namespace headrace::particles {
namespace {

std::vector<std::uint8_t> select_ranges(const System& system, std::string_view selection) {
  std::vector<std::uint8_t> chosen(system.size());
  const bool by_residue = selection.front() == ':';
  for (std::string_view rest = selection; !rest.empty();) {
    rest.remove_prefix(1);
    const std::string_view range = rest.substr(0, rest.find(','));
    rest.remove_prefix(range.size());
    const auto first = io::to_number<std::int64_t>(io::trim(range.substr(0, range.find('-'))));
    const auto last = io::to_number<std::int64_t>(io::trim(range.substr(range.find('-') + 1)));
    if (!first || !last || *last < *first) {
      throw InputError(fmt::format("{} in {} is not a number or a range such as 1-12", io::quote(range),
                                   io::quote(selection)));
    }
    for (std::int64_t atom = 0; atom < system.size(); ++atom) {
      const std::int64_t number = by_residue ? system.amber->atoms[atom].residue + 1 : system.id(atom);
      chosen[atom] |= number >= *first && number <= *last ? 1 : 0;
    }
  }
  return chosen;
}

std::vector<std::uint8_t> select_by_word(const System& system, std::string_view word) {
  const BondGraph graph(*system.amber);
  const std::vector<bool> in_water = graph.in_water();
  std::vector<std::uint8_t> chosen(system.size());
  for (int atom = 0; atom < system.size(); ++atom) {
    const auto& [name, element] = std::tie(system.amber->atoms[atom].name, system.amber->atoms[atom].element);
    const bool is_backbone = name == "N" || name == "CA" || name == "C" || name == "O";
    const bool is_solute = !in_water[atom] && !graph.links(atom).empty();
    chosen[atom] = is_solute && (word == "solute" || (word == "heavy" ? element > 1 : is_backbone)) ? 1 : 0;
  }
  return chosen;
}

}  // namespace

BondGraph::BondGraph(const Amber& amber) : amber_(&amber), links_(amber.atoms.size()) {
  for (const auto& [atoms, stiffness, rest] : amber.bonds) {
    if (!length(atoms[0], atoms[1])) {
      links_[atoms[0]].push_back({atoms[1], rest});
      links_[atoms[1]].push_back({atoms[0], rest});
    }
  }
}

std::optional<double> BondGraph::length(int one, int other) const {
  const auto found = std::ranges::find(links_[one], other, &Link::atom);
  return found == links_[one].end() ? std::nullopt : std::optional(found->length);
}

std::optional<Water> BondGraph::water_of(int atom) const {
  if (amber_->atoms[atom].element != 8) {
    return std::nullopt;
  }
  Water water{{atom}};
  int hydrogens = 0;
  for (const Link& link : links_[atom]) {
    const int element = amber_->atoms[link.atom].element;
    if (element == 1 && hydrogens < 2) {
      water.atoms[++hydrogens] = link.atom;
    } else if (element == 0 && water.site < 0) {
      water.site = link.atom;
    } else {
      return std::nullopt;
    }
  }
  return hydrogens == 2 ? std::optional(water) : std::nullopt;
}

std::vector<bool> BondGraph::in_water() const {
  std::vector<bool> flags(links_.size());
  for (int atom = 0; atom < std::ssize(links_); ++atom) {
    if (water_of(atom)) {
      flags[atom] = true;
      std::ranges::for_each(links_[atom], [&](const Link& link) { flags[link.atom] = true; });
    }
  }
  return flags;
}

std::vector<std::array<int, 2>> BondGraph::walk() const {
  std::vector<std::array<int, 2>> steps;
  std::vector<bool> is_reached(links_.size());
  const auto reach = [&](int atom, int from) {
    if (!is_reached[atom]) {
      is_reached[atom] = true;
      steps.push_back({atom, from});
    }
  };
  std::size_t next = 0;
  for (int first = 0; first < std::ssize(links_); ++first) {
    for (reach(first, first); next < steps.size(); ++next) {
      const int atom = steps[next][0];
      std::ranges::for_each(links_[atom], [&](const Link& link) { reach(link.atom, atom); });
    }
  }
  return steps;
}

void make_whole(System& system) {
  const Basis duals = duals_of(system.cell);
  Cell centred = system.cell;
  centred.origin = combine(centred.edges, {-0.5, -0.5, -0.5});
  for (const auto& [atom, from] : BondGraph(*system.amber).walk()) {
    system.positions[atom] -=
        combine(centred.edges, image_of(centred, duals, system.positions[atom] - system.positions[from]));
  }
}

Wrapper::Wrapper(const System& system) {
  if (system.amber) {
    first_atoms_.resize(system.size());
    for (const auto& [atom, from] : BondGraph(*system.amber).walk()) {
      first_atoms_[atom] = atom == from ? atom : first_atoms_[from];
    }
  }
}

void Wrapper::wrap(std::vector<Vector>& positions, const Cell& cell) const {
  std::vector<Vector> sums(first_atoms_.size());
  std::vector<int> counts(first_atoms_.size());
  for (std::size_t atom = 0; atom < first_atoms_.size(); ++atom) {
    sums[first_atoms_[atom]] += positions[atom];
    ++counts[first_atoms_[atom]];
  }
  const Basis duals = duals_of(cell);
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    const Vector centre =
        sums.empty() ? positions[atom] : (1.0 / counts[first_atoms_[atom]]) * sums[first_atoms_[atom]];
    positions[atom] -= combine(cell.edges, image_of(cell, duals, centre));
  }
}

void repartition(System& system, double hydrogen_mass) {
  require_positive(hydrogen_mass, "hydrogen's mass");
  const BondGraph graph(*system.amber);
  const std::vector<bool> in_water = graph.in_water();
  for (int atom = 0; atom < system.size(); ++atom) {
    for (const BondGraph::Link& link : graph.links(atom)) {
      if (system.amber->atoms[atom].element > 1 && system.amber->atoms[link.atom].element == 1 &&
          !in_water[atom]) {
        system.masses[atom] -= hydrogen_mass - std::exchange(system.masses[link.atom], hydrogen_mass);
      }
    }
    if (system.amber->atoms[atom].element > 1 && system.masses[atom] < 1) {
      throw InputError(fmt::format("hydrogens of mass {:g} leave {:.3g} for {}", hydrogen_mass,
                                   system.masses[atom], describe_atom(system, atom)));
    }
  }
}

std::vector<std::uint8_t> select_atoms(const System& system, std::string_view selection) {
  const std::string word = io::lower_case(selection);
  std::vector<std::uint8_t> chosen(system.size(), 1);
  if (word.starts_with('@') || (system.amber && word.starts_with(':'))) {
    chosen = select_ranges(system, word);
  } else if (system.amber && (word == "solute" || word == "heavy" || word == "backbone")) {
    chosen = select_by_word(system, word);
  } else if (word != "all") {
    throw InputError(
        fmt::format("{} chooses no atoms: write all, or atoms such as @1-500{}", io::quote(selection),
                    system.amber ? ", residues such as :1-12,20, solute, heavy or backbone" : ""));
  }
  if (std::ranges::count(chosen, 1) == 0) {
    throw InputError(fmt::format("there are no atoms in {}", io::quote(selection)));
  }
  return chosen;
}

}  // namespace headrace::particles
