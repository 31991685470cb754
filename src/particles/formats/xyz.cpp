// Extended XYZ, as ASE, OVITO and GPUMD write it, and NIST's list of positions.
#include <fmt/format.h>

#include <algorithm>

#include "particles/formats/formats.hpp"
#include "particles/formats/words.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/elements.hpp"

namespace headrace::particles {
namespace {

/// Angstroms a picosecond in ASE's unit of speed, the root of an eV over a dalton.
constexpr double ase_speed = 98.22694788464063;

/// The `key=value` pairs of a frame's second line, with the keys in lower case.
class Settings {
 public:
  explicit Settings(io::LineReader& lines) : lines_(&lines) {
    std::string_view rest = lines.next().value_or("");
    for (std::size_t sign = rest.find('='); sign != std::string_view::npos; sign = rest.find('=')) {
      const std::string_view before = io::trim(rest.substr(0, sign));
      std::string& value = values_[io::lower_case(before.substr(before.find_last_of(" \t") + 1))];
      rest = io::trim(rest.substr(sign + 1));
      const bool is_enclosed = rest.starts_with('"') || rest.starts_with('[') || rest.starts_with('{');
      const std::size_t end = !is_enclosed             ? rest.find_first_of(" \t")
                              : rest.starts_with("[[") ? rest.find("]]")
                                                       : rest.find_first_of("\"]}", 1);
      value = rest.substr(0, end);
      std::ranges::replace_if(
          value,
          [](char letter) { return std::string_view("\"[]{},:").find(letter) != std::string_view::npos; },
          ' ');
      rest.remove_prefix(std::min(end, rest.size()));
    }
  }

  /// None if the key is missing.
  std::vector<std::string> words(const std::string& key, std::size_t count = 0) const {
    std::vector<std::string> all;
    const auto found = values_.find(key);
    for (std::string_view rest = found == values_.end() ? "" : io::trim(found->second); !rest.empty();) {
      all.push_back(io::lower_case(io::take_word(rest)));
    }
    if (found != values_.end() && count > 0 && all.size() != count) {
      lines_->fail(fmt::format("{} has {} values, and needs {}", key, all.size(), count));
    }
    return all;
  }

  std::vector<Vector> vectors(const std::string& key, std::size_t count) const {
    const std::vector<std::string> all = words(key, 3 * count);
    std::vector<Vector> values(all.size() / 3);
    for (int place = 0; place < std::ssize(all); ++place) {
      values[place / 3][place % 3] = io::to_number(all[place]).value_or(NAN);
      if (!std::isfinite(values[place / 3][place % 3])) {
        lines_->fail(fmt::format("{} in {} is not a finite number", io::quote(all[place]), key));
      }
    }
    return values;
  }

 private:
  io::LineReader* lines_;
  std::map<std::string, std::string> values_;
};

/// Nothing if there is no lattice. A free edge may be 0.
std::optional<Cell> cell_in(const Settings& settings, const io::LineReader& lines) {
  const std::vector<Vector> edges = settings.vectors("lattice", 3);
  const std::vector<std::string> flags = settings.words("pbc", 3);
  Cell cell;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string flag = !flags.empty() ? flags[axis] : edges.empty() ? "f" : "t";
    cell.periodic[axis] = flag == "t" || flag == "true" || flag == "1";
    if (cell.periodic[axis] ? edges.empty() : flag != "f" && flag != "false" && flag != "0") {
      lines.fail("pbc has T or F for each axis, and T needs a Lattice");
    }
  }
  if (edges.empty() || (cell.is_free() && dot(edges[0], cross(edges[1], edges[2])) == 0)) {
    return std::nullopt;
  }
  std::ranges::copy(edges, cell.edges.begin());
  for (int axis = 0; axis < 3; ++axis) {
    const Vector normal = cross(cell.edges[(axis + 1) % 3], cell.edges[(axis + 2) % 3]);
    if (!cell.periodic[axis] && cell.edges[axis] == Vector()) {
      cell.edges[axis][axis] = 20;
      cell.edges[axis] = normal == Vector() ? cell.edges[axis] : (20 / length(normal)) * normal;
    }
  }
  // This spans the same lattice.
  cell.edges[2] = cell.volume() < 0 ? -cell.edges[2] : cell.edges[2];
  for (const Vector& origin : settings.vectors("origin", 1)) {
    cell.origin = origin;
  }
  return cell;
}

/// The first column of each property that is used, and under "" the number of columns.
std::map<std::string, std::size_t> columns_in(const Settings& settings, const io::LineReader& lines) {
  const std::vector<std::string> words = settings.words("properties");
  if (words.empty()) {
    return {{"species", 0}, {"pos", 1}, {"", 4}};
  }
  const std::map<std::string, std::pair<std::string, int>> known{
      {"species", {"species", 1}}, {"pos", {"pos", 3}},        {"mass", {"mass", 1}},
      {"masses", {"mass", 1}},     {"vel", {"vel", 3}},        {"velo", {"vel", 3}},
      {"velocities", {"vel", 3}},  {"momenta", {"momenta", 3}}};
  std::map<std::string, std::size_t> columns;
  for (std::size_t first = 0; first < words.size(); first += 3) {
    const int width = first + 2 < words.size() ? io::to_number<int>(words[first + 2]).value_or(0) : 0;
    const auto found = known.find(words[first]);
    if (width < 1 || (found != known.end() && found->second.second != width)) {
      lines.fail(fmt::format("the property {} lacks its type or the right number of columns",
                             io::quote(words[first])));
    }
    if (found != known.end()) {
      columns[found->second.first] = columns[""];
    }
    columns[""] += width;
  }
  if (!columns.contains("species") || !columns.contains("pos")) {
    lines.fail("Properties must have species and pos");
  }
  return columns;
}

System read_frame(io::LineReader& lines, WordLines& words, bool& fixes_atoms) {
  words.require_words(1, "a frame's first line");
  const std::int64_t count = words.whole(0, 1, most_atoms);
  const Settings settings(lines);
  const std::optional<Cell> cell = cell_in(settings, lines);
  const std::map<std::string, std::size_t> columns = columns_in(settings, lines);
  fixes_atoms = std::ranges::count(settings.words("properties"), "move_mask") > 0;
  // Nothing else says what time `vel` is in.
  const double speed = settings.words("units") == std::vector<std::string>{"lj"} ? 1 : 1000;
  System system{.units = speed == 1 ? Units::reduced : Units::metal};
  for (std::int64_t atom = 0; atom < count; ++atom) {
    words.require_next("the atoms");
    words.require_words(columns.at(""), "an atom's line");
    const std::string_view species = words[columns.at("species")];
    system.types.push_back(
        static_cast<int>(std::ranges::find(system.type_names, species) - system.type_names.begin()));
    if (system.types.back() == most_types) {
      words.fail("there are too many species");
    }
    if (system.types.back() == std::ssize(system.type_names)) {
      system.type_names.emplace_back(species);
    }
    system.positions.push_back(words.vector(columns.at("pos")));
    system.masses.push_back(columns.contains("mass") ? words.number(columns.at("mass")) : 0);
    if (columns.contains("vel")) {
      system.velocities.push_back(speed * words.vector(columns.at("vel")));
    } else if (columns.contains("momenta")) {
      const double mass = system.masses.back() > 0 ? system.masses.back() : mass_of(element_named(species));
      system.velocities.push_back((ase_speed / mass) * words.vector(columns.at("momenta")));
    }
  }
  system.cell = cell ? *cell : cell_around(system.positions);
  return system;
}

}  // namespace

Configuration read_extended_xyz(io::LineReader& lines) {
  WordLines words(lines);
  Configuration result{.names_are_species = true};
  int frames = 0;
  bool fixes_atoms = false;
  for (; words.next(); ++frames) {
    result.system = read_frame(lines, words, fixes_atoms);
  }
  if (fixes_atoms) {
    result.notes.emplace_back("its move_mask is not used, and all atoms are free to move");
  }
  if (frames > 1) {
    result.notes.push_back(fmt::format("the last of {} frames is taken", frames));
  }
  if (result.system.units == Units::reduced) {
    result.units = Units::reduced;
  }
  return result;
}

Configuration read_nist(io::LineReader& lines) {
  WordLines words(lines);
  words.require_next("the box");
  words.require_words(3, "the box");
  Configuration result{.system = {.cell = cell_of({words.vector(0), {90, 90, 90}}), .type_names = {""}},
                       .is_lennard_jones = true,
                       .units = Units::reduced};
  System& system = result.system;
  system.cell.origin = -0.5 * words.vector(0);
  words.require_next("the header");
  const std::int64_t count = words.whole(0, 1, most_atoms);
  for (std::int64_t atom = 1; atom <= count; ++atom) {
    words.require_next("the atoms");
    words.require_words(4, "an atom's line");
    words.whole(0, atom, atom);
    system.positions.push_back(words.vector(1));
  }
  if (words.next()) {
    words.fail(fmt::format("there are more than the {} atoms that the header says", count));
  }
  system.types.resize(count);
  system.masses.resize(count);
  return result;
}

std::string_view species_of(const System& system, std::int64_t atom) {
  const std::string& name = system.type_names[system.types[atom]];
  const int element = system.amber ? system.amber->atoms[atom].element : element_named(name);
  return system.amber || element > 0 || name.empty() ? symbol_of(element) : name;
}

void write_extended_xyz(const Sink& sink, const System& system, const Cell& cell,
                        std::span<const Vector> positions, std::span<const Vector> velocities,
                        std::string_view more) {
  const auto text_of = [](const Vector& vector) {
    return fmt::format("{} {} {}", vector.x, vector.y, vector.z);
  };
  const auto flag = [&](int axis) { return cell.periodic[axis] ? 'T' : 'F'; };
  const bool is_reduced = system.units == Units::reduced;
  const bool is_state = more.empty();
  sink(fmt::format(
      "{}\nLattice=\"{} {} {}\" Origin=\"{}\" pbc=\"{} {} {}\" Properties=species:S:1:pos:R:3{}{}{}{}\n",
      positions.size(), text_of(cell.edges[0]), text_of(cell.edges[1]), text_of(cell.edges[2]),
      text_of(cell.origin), flag(0), flag(1), flag(2), is_state ? ":mass:R:1" : "",
      velocities.empty() ? "" : ":vel:R:3", is_reduced ? " units=lj" : "", more));
  write_lines(sink, std::ssize(positions), [&](auto text, std::int64_t atom) {
    const Vector& place = positions[atom];
    if (is_state) {
      fmt::format_to(text, "{} {} {}{}{}\n", species_of(system, atom), text_of(place), system.masses[atom],
                     velocities.empty() ? "" : " ",
                     velocities.empty() ? "" : text_of((is_reduced ? 1 : 1e-3) * velocities[atom]));
    } else {
      fmt::format_to(text, "{} {:.6f} {:.6f} {:.6f}\n", species_of(system, atom), place.x, place.y, place.z);
    }
  });
}

}  // namespace headrace::particles
