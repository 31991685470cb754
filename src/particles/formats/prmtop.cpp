#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "particles/formats/formats.hpp"
#include "particles/formats/sections.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/elements.hpp"

namespace headrace::particles {
namespace {

/// The places in POINTERS.
enum Pointer : std::uint8_t {
  atoms = 0,
  types = 1,
  bonds_with_hydrogen = 2,
  angles_with_hydrogen = 4,
  torsions_with_hydrogen = 6,
  exclusions = 10,
  residues = 11,
  other_bonds = 12,
  other_angles = 13,
  other_torsions = 14,
  bond_kinds = 15,
  angle_kinds = 16,
  torsion_kinds = 17,
  box = 27,
  least_pointers = 30
};

/// What is read, and what has no bearing on the energy.
constexpr std::string_view known_flags =
    " TITLE POINTERS ATOM_NAME CHARGE ATOMIC_NUMBER MASS ATOM_TYPE_INDEX NUMBER_EXCLUDED_ATOMS "
    "NONBONDED_PARM_INDEX"
    " RESIDUE_LABEL RESIDUE_POINTER BOND_FORCE_CONSTANT BOND_EQUIL_VALUE ANGLE_FORCE_CONSTANT "
    "ANGLE_EQUIL_VALUE"
    " DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY DIHEDRAL_PHASE SCEE_SCALE_FACTOR SCNB_SCALE_FACTOR SOLTY"
    " LENNARD_JONES_ACOEF LENNARD_JONES_BCOEF BONDS_INC_HYDROGEN BONDS_WITHOUT_HYDROGEN ANGLES_INC_HYDROGEN"
    " ANGLES_WITHOUT_HYDROGEN DIHEDRALS_INC_HYDROGEN DIHEDRALS_WITHOUT_HYDROGEN EXCLUDED_ATOMS_LIST HBCUT"
    " AMBER_ATOM_TYPE TREE_CHAIN_CLASSIFICATION JOIN_ARRAY IROTAT SOLVENT_POINTERS ATOMS_PER_MOLECULE "
    "BOX_DIMENSIONS"
    " RADIUS_SET RADII SCREEN CMAP_COUNT CMAP_RESOLUTION CMAP_INDEX FORCE_FIELD_TYPE RESIDUE_NUMBER "
    "RESIDUE_CHAINID"
    " RESIDUE_ICODE ATOM_ELEMENT ATOM_OCCUPANCY ATOM_BFACTOR ATOM_NUMBER ATOM_ALTLOC ";

void refuse_other_terms(const Sections& file) {
  struct Lack {
    std::string_view start;
    std::string_view term;
    bool unless_zero = false;
  };
  constexpr std::array<Lack, 13> lacks{{{"AMOEBA", "the AMOEBA force field"},
                                        {"CHARMM_UREY", "CHARMM's Urey-Bradley term"},
                                        {"CHARMM_CMAP", "CHARMM's CMAP"},
                                        {"CHARMM_", "CHARMM's improper torsion"},
                                        {"CTITLE", "the CHARMM force field"},
                                        {"LENNARD_JONES_14", "a separate 1-4 Lennard-Jones table"},
                                        {"LENNARD_JONES_CCOEF", "the 12-6-4 Lennard-Jones term", true},
                                        {"HBOND_", "the 10-12 hydrogen bond term", true},
                                        {"IPOL", "polarisability", true},
                                        {"POLARIZABILITY", "polarisability", true},
                                        {"LES_", "locally enhanced sampling"},
                                        {"PERT_", "a perturbation"},
                                        {"CAP_INFO", "a water cap"}}};
  std::vector<std::string> unknown = file.flags();
  std::erase_if(unknown, [](const std::string& flag) {
    return known_flags.find(" " + flag + " ") != std::string_view::npos ||
           flag.starts_with("CMAP_PARAMETER_");
  });
  for (const Lack& lack : lacks) {
    std::erase_if(unknown, [&](const std::string& flag) {
      const bool matches = flag.starts_with(lack.start);
      if (matches &&
          (!lack.unless_zero || std::ranges::count(file.numbers(flag, -1), 0.0) < file.size(flag))) {
        file.fail(flag, fmt::format("the topology has {} ({}), which is not supported", lack.term, flag));
      }
      return matches;
    });
  }
  if (!unknown.empty()) {
    file.fail(unknown[0], fmt::format("the topology has the section {}, whose term is not supported",
                                      io::quote(unknown[0])));
  }
}

class TopologyReader {
 public:
  explicit TopologyReader(io::LineReader& lines) : file_(lines) {
    refuse_other_terms(file_);
    pointers_ = file_.wholes("POINTERS", std::max<std::int64_t>(file_.size("POINTERS"), least_pointers), 0,
                             most_atoms);
    if (pointers_[atoms] == 0 || pointers_[types] == 0 || pointers_[types] > most_types) {
      file_.fail("POINTERS", fmt::format("a topology needs atoms, and from 1 to {} types", most_types));
    }
  }

  System read() {
    read_atoms();
    read_residues();
    read_lennard_jones();
    amber_.bonds = springs<2>("BOND", bonds_with_hydrogen, other_bonds, bond_kinds);
    amber_.angles = springs<3>("ANGLE", angles_with_hydrogen, other_angles, angle_kinds);
    read_torsions();
    read_exclusions();
    if (file_.has("CMAP_COUNT")) {
      read_maps();
    }
    if (pointers_[box] > 0) {
      const std::vector<double> values = file_.numbers("BOX_DIMENSIONS", 4);
      const double others = pointers_[box] == 2 ? values[0] : 90;
      system_.cell = cell_of({{values[1], values[2], values[3]}, {others, values[0], others}});
    }
    system_.amber = std::move(amber_);
    return std::move(system_);
  }

 private:
  std::vector<double> numbers_or(const std::string& flag, int count, double usual) const {
    return file_.has(flag) ? file_.numbers(flag, count) : std::vector(count, usual);
  }

  /// Old topologies have no atomic numbers, and their masses may have been repartitioned.
  static int guess_element(const std::string& name, double mass) {
    const std::size_t letter = name.find_first_not_of("0123456789");
    const int by_name = letter == std::string::npos ? 0 : element_named(name.substr(letter, 1));
    return mass <= 0 ? 0
           : by_name > 0 && mass < mass_of(by_name) + (by_name == 1 ? 3.5 : 0.5) &&
                   mass > mass_of(by_name) - 9.5
               ? by_name
               : std::max(element_weighing(mass), 1);
  }

  void read_atoms() {
    const int count = pointers_[atoms];
    const std::vector<std::string> names = file_.texts("ATOM_NAME", count);
    const std::vector<double> charges = file_.numbers("CHARGE", count);
    const std::vector<double> elements = numbers_or("ATOMIC_NUMBER", count, 0);
    const std::vector<double> radii = numbers_or("RADII", count, 0);
    const std::vector<double> screens = file_.has("RADII") ? file_.numbers("SCREEN", count) : radii;
    const std::vector<std::string> type_names = file_.texts("AMBER_ATOM_TYPE", count);
    system_.masses = file_.numbers("MASS", count);
    system_.types = file_.wholes("ATOM_TYPE_INDEX", count, 1, pointers_[types]);
    system_.type_names.resize(pointers_[types]);
    for (int atom = 0; atom < count; ++atom) {
      const double mass = system_.masses[atom];
      const int element = mass > 0 && elements[atom] >= 1 && elements[atom] < 200
                              ? static_cast<int>(elements[atom])
                              : guess_element(names[atom], mass);
      amber_.atoms.push_back({names[atom], element, 0, charges[atom] / 18.2223, radii[atom], screens[atom]});
      system_.type_names[--system_.types[atom]] = type_names[atom];
    }
  }

  void read_residues() {
    amber_.residues = file_.texts("RESIDUE_LABEL", pointers_[residues]);
    const std::vector<int> starts = file_.wholes("RESIDUE_POINTER", pointers_[residues], 1, pointers_[atoms]);
    if (starts.empty() || starts[0] != 1 || !std::ranges::is_sorted(starts)) {
      file_.fail("RESIDUE_POINTER", "the residues must begin at atom 1, and rise");
    }
    for (int atom = 0; atom < pointers_[atoms]; ++atom) {
      amber_.atoms[atom].residue =
          static_cast<int>(std::ranges::upper_bound(starts, atom + 1) - starts.begin()) - 1;
    }
  }

  /// A negative index is of a 10-12 term, and those are all 0.
  void read_lennard_jones() {
    const int count = pointers_[types];
    const std::vector<double> repulsion = file_.numbers("LENNARD_JONES_ACOEF", count * (count + 1) / 2);
    const std::vector<double> dispersion = file_.numbers("LENNARD_JONES_BCOEF", std::ssize(repulsion));
    for (const int index :
         file_.wholes("NONBONDED_PARM_INDEX", count * count, -most_atoms, std::ssize(repulsion))) {
      amber_.repulsion.push_back(index > 0 ? repulsion[index - 1] : 0);
      amber_.dispersion.push_back(index > 0 ? dispersion[index - 1] : 0);
    }
  }

  /// Calls `take(atoms, signed_values, kind)`. The file has three times each atom's number, with flags in the
  /// signs.
  template <int Count, class Take>
  void each_term(const std::string& name, Pointer with_hydrogen, Pointer without, Pointer kinds,
                 const Take& take) const {
    for (const auto& [flag, pointer] :
         {std::pair(name + "S_INC_HYDROGEN", with_hydrogen), {name + "S_WITHOUT_HYDROGEN", without}}) {
      const std::vector<int> values =
          file_.wholes(flag, std::int64_t{Count + 1} * pointers_[pointer], -INT32_MAX, INT32_MAX);
      for (std::size_t first = 0; first < values.size(); first += Count + 1) {
        std::array<int, Count> members{};
        for (int place = 0; place <= Count; ++place) {
          const int value = values[first + place];
          if (place == Count ? value < 1 || value > pointers_[kinds]
                             : value % 3 != 0 || std::abs(value) / 3 >= pointers_[atoms]) {
            file_.fail(
                flag,
                fmt::format("{} in {} names no {}", value, flag, place == Count ? "parameters" : "atom"),
                first + place);
          }
          members[place % Count] = place < Count ? std::abs(value) / 3 : members[0];
        }
        take(members, &values[first], values[first + Count] - 1);
      }
    }
  }

  template <int Count>
  std::vector<Amber::Spring<Count>> springs(const std::string& name, Pointer with_hydrogen, Pointer without,
                                            Pointer kinds) const {
    const std::vector<double> stiffness = file_.numbers(name + "_FORCE_CONSTANT", pointers_[kinds]);
    const std::vector<double> rest = file_.numbers(name + "_EQUIL_VALUE", pointers_[kinds]);
    std::vector<Amber::Spring<Count>> all;
    each_term<Count>(name, with_hydrogen, without, kinds,
                     [&](const std::array<int, Count>& members, const int* /*values*/, int kind) {
                       all.push_back({members, stiffness[kind], rest[kind]});
                     });
    return all;
  }

  void read_torsions() {
    const int count = pointers_[torsion_kinds];
    const std::vector<double> heights = file_.numbers("DIHEDRAL_FORCE_CONSTANT", count);
    const std::vector<double> periods = file_.numbers("DIHEDRAL_PERIODICITY", count);
    const std::vector<double> phases = file_.numbers("DIHEDRAL_PHASE", count);
    const std::vector<double> charge_divisors = numbers_or("SCEE_SCALE_FACTOR", count, 1.2);
    const std::vector<double> divisors = numbers_or("SCNB_SCALE_FACTOR", count, 2);
    const auto inverse = [](double divisor) { return divisor > 0 ? 1 / divisor : 0; };
    each_term<4>("DIHEDRAL", torsions_with_hydrogen, other_torsions, torsion_kinds,
                 [&](const std::array<int, 4>& members, const int* values, int kind) {
                   amber_.torsions.push_back({members, heights[kind], std::abs(periods[kind]), phases[kind]});
                   if (values[2] >= 0 && values[3] >= 0) {
                     amber_.scaled_pairs.push_back(
                         {{members[0], members[3]}, inverse(charge_divisors[kind]), inverse(divisors[kind])});
                   }
                 });
  }

  /// An atom without any has a 0.
  void read_exclusions() {
    const std::vector<int> counts =
        file_.wholes("NUMBER_EXCLUDED_ATOMS", pointers_[atoms], 0, pointers_[exclusions]);
    const std::vector<int> others =
        file_.wholes("EXCLUDED_ATOMS_LIST", pointers_[exclusions], 0, pointers_[atoms]);
    std::size_t place = 0;
    for (int atom = 0; atom < pointers_[atoms]; ++atom) {
      if (place + counts[atom] > others.size()) {
        file_.fail("NUMBER_EXCLUDED_ATOMS", "there are more exclusions than EXCLUDED_ATOMS_LIST has", atom);
      }
      for (const std::size_t end = place + counts[atom]; place < end; ++place) {
        if (others[place] > 0) {
          amber_.exclusions.push_back({atom, others[place] - 1});
        }
      }
    }
  }

  void read_maps() {
    const std::vector<int> counts = file_.wholes("CMAP_COUNT", 2, 0, most_atoms);
    for (const int side : file_.wholes("CMAP_RESOLUTION", counts[1], 1, 1000)) {
      amber_.maps.push_back(
          file_.numbers(fmt::format("CMAP_PARAMETER_{:02}", amber_.maps.size() + 1), side * side));
    }
    const std::vector<int> values = file_.wholes("CMAP_INDEX", 6 * std::int64_t{counts[0]}, 1, most_atoms);
    for (std::size_t first = 0; first < values.size(); first += 6) {
      Amber::TorsionPair& pair =
          amber_.torsion_pairs.emplace_back(Amber::TorsionPair{{}, values[first + 5] - 1});
      std::transform(&values[first], &values[first + 5], pair.atoms.begin(),
                     [](int atom) { return atom - 1; });
    }
  }

  Sections file_;
  std::vector<int> pointers_;
  System system_{.units = Units::real};
  Amber amber_;
};

}  // namespace

System read_prmtop(io::LineReader& lines) {
  return TopologyReader(lines).read();
}

}  // namespace headrace::particles
