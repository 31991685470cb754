#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "particles/formats/formats.hpp"
#include "particles/formats/words.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/elements.hpp"

namespace headrace::particles {
namespace {

class DataReader {
 public:
  explicit DataReader(io::LineReader& lines) : lines_(lines) {
    const std::string title = io::lower_case(lines.next().value_or(""));
    for (const auto& [words, units] : {std::pair("units = metal", Units::metal),
                                       {"units = real", Units::real},
                                       {"units = lj", Units::reduced}}) {
      result_.units = title.find(words) != std::string::npos ? units : result_.units;
    }
    result_.has_own_time = true;
  }

  Configuration read() {
    while (lines_.next() && io::to_number(lines_[0])) {
      read_header_line();
    }
    if (atoms_ == 0 || types_ == 0 || edges_.size() < 3) {
      lines_.fail(
          "this is none of LAMMPS's data, extended XYZ, NIST's configuration and an AMBER topology: a data "
          "file's header has its atoms, its atom types and the bounds of its cell");
    }
    system_.type_names.resize(types_);
    type_masses_.resize(types_);
    for (; lines_.size() > 0; lines_.next()) {
      read_section();
    }
    if (system_.positions.empty()) {
      lines_.fail("the file has no Atoms section");
    }
    for (const int type : system_.types) {
      system_.masses.push_back(type_masses_[type]);
    }
    if (system_.ids.back() == atoms_) {
      system_.ids.clear();
    }
    result_.system = std::move(system_);
    return std::move(result_);
  }

 private:
  void read_header_line() {
    std::size_t numbers = 0;
    std::string key;
    for (std::size_t word = 0; word < lines_.size(); ++word) {
      if (io::to_number(lines_[word])) {
        ++numbers;
      } else {
        key.append(key.empty() ? "" : " ").append(io::lower_case(lines_[word]));
      }
    }
    Basis& edges = system_.cell.edges;
    if (key == "atoms" && numbers == 1) {
      atoms_ = lines_.whole(0, 1, most_atoms);
    } else if (key == "atom types" && numbers == 1) {
      types_ = static_cast<int>(lines_.whole(0, 1, most_types));
    } else if ((key == "xlo xhi" || key == "ylo yhi" || key == "zlo zhi") && numbers == 2) {
      const int axis = *edges_.insert(key[0] - 'x').first;
      system_.cell.origin[axis] = lines_.number(0);
      edges[axis][axis] = lines_.number(1) - lines_.number(0);
      if (edges[axis][axis] <= 0) {
        lines_.fail("the cell's upper bound must be above its lower");
      }
    } else if (key == "xy xz yz" && numbers == 3) {
      edges[1].x = lines_.number(0);
      edges[2].x = lines_.number(1);
      edges[2].y = lines_.number(2);
    } else if ((key == "avec" || key == "bvec" || key == "cvec") && numbers == 3) {
      edges[*edges_.insert(key[0] - 'a').first] = lines_.vector(0);
    } else if (key == "abc origin" && numbers == 3) {
      system_.cell.origin = lines_.vector(0);
    } else if (numbers != 1 || key.empty() ||
               (lines_.number(0) != 0 && !key.ends_with("types") && !key.starts_with("extra"))) {
      lines_.fail(fmt::format("{} is not supported: a data file may have atoms alone, without bonds",
                              io::quote(lines_.text())));
    }
    system_.cell.periodic = {true, true, true};
  }

  template <class Read>
  void each_line(std::int64_t count, std::string_view section, const Read& read_line) {
    for (std::int64_t line = 0; line < count; ++line) {
      if (!lines_.next() || (!io::to_number(lines_[0]) && !labels_.contains(lines_[0]))) {
        lines_.fail(fmt::format("{} is cut off after {} of {} lines", section, line, count));
      }
      read_line();
    }
  }

  int type_at(std::size_t place) const {
    const auto label = labels_.find(lines_[place]);
    return label != labels_.end() ? label->second : static_cast<int>(lines_.whole(place, 1, types_)) - 1;
  }

  void read_section() {
    const std::string name = io::lower_case(lines_.text());
    const std::string style = io::lower_case(lines_.comment());
    if (!sections_.insert(name).second) {
      lines_.fail(fmt::format("there is a second section {}", io::quote(lines_.text())));
    }
    if (name == "masses") {
      each_line(types_, "Masses", [&] { read_mass(); });
    } else if (name == "atom type labels") {
      each_line(types_, "Atom Type Labels", [&] {
        lines_.require_words(2, "a label's line");
        labels_[system_.type_names[type_at(0)] = lines_[1]] = type_at(0);
      });
    } else if (name == "pair coeffs" || name == "pairij coeffs") {
      read_coefficients(name == "pair coeffs" ? 1 : 2, style);
    } else if (name == "atoms") {
      read_atoms(style);
    } else if (name == "velocities") {
      read_velocities();
    } else {
      lines_.fail(io::to_number(lines_[0])
                      ? "a section has more lines than the header says"
                      : fmt::format("the section {} is not supported", io::quote(lines_.text())));
    }
  }

  void read_mass() {
    lines_.require_words(2, "a line of Masses");
    type_masses_[type_at(0)] = lines_.number(1);
    if (lines_.number(1) <= 0) {
      lines_.fail("a mass must be above 0");
    }
    if (std::string_view comment = lines_.comment();
        element_named(io::take_word(comment)) > 0 && comment.empty()) {
      system_.type_names[type_at(0)] = lines_.comment();
    }
  }

  void read_coefficients(std::size_t types_named, const std::string& style) {
    if (!style.empty() && style != "lj/cut" && style != "lj/cut/opt" && style != "lj/cut/omp" &&
        style != "lj/cut/gpu" && style != "lj/cut/kk") {
      lines_.fail(fmt::format("the pair style {} is not supported; lj/cut is", io::quote(style)));
    }
    result_.is_lennard_jones = true;
    each_line(types_named == 1 ? types_ : types_ * (types_ + 1) / 2, "the pair coefficients", [&] {
      lines_.require_words(types_named + (lines_.size() > types_named + 2 ? 3 : 2), "a line of coefficients");
      const auto [one, other] = std::ranges::minmax({type_at(0), type_at(types_named - 1)});
      std::vector<double>& values = result_.pair_coefficients[{one, other}] = {};
      for (std::size_t place = types_named; place < lines_.size(); ++place) {
        values.push_back(lines_.number(place));
      }
    });
  }

  std::string guess_style() const {
    const std::size_t fields = lines_.size() > 7 ? lines_.size() - 3 : lines_.size();
    if (fields == 6 && io::to_number<int>(lines_[2]) > 0) {
      lines_.fail("the atoms' style is not clear: write Atoms # charge, or Atoms # molecular");
    }
    return fields == 6 ? "charge" : fields == 7 ? "full" : "atomic";
  }

  void read_atoms(std::string style) {
    std::vector<Vector> positions;
    std::vector<Vector> images;
    std::vector<int> types;
    std::vector<std::int64_t> ids;
    each_line(atoms_, "Atoms", [&] {
      style = style.empty() ? guess_style() : style.substr(0, style.find('/'));
      const bool has_molecule =
          style == "full" || style == "molecular" || style == "bond" || style == "angle";
      const bool has_charge = style == "full" || style == "charge";
      if (!has_molecule && !has_charge && style != "atomic") {
        lines_.fail(fmt::format("the atom style {} is not supported", io::quote(style)));
      }
      const std::size_t first = 2 + (has_molecule ? 1 : 0) + (has_charge ? 1 : 0);
      lines_.require_words(first + (lines_.size() > first + 3 ? 6 : 3), "an atom's line");
      if (has_charge && lines_.number(first - 1) != 0 && result_.notes.empty()) {
        result_.notes.emplace_back("the atoms have charges, which this force field does not use");
      }
      ids.push_back(lines_.whole(0, 1, INT64_MAX));
      types.push_back(type_at(has_molecule ? 2 : 1));
      positions.push_back(lines_.vector(first));
      Vector& image = images.emplace_back();
      for (int axis = 0; first + 3 + axis < lines_.size(); ++axis) {
        image[axis] = static_cast<double>(lines_.whole(first + 3 + axis, -1'000'000, 1'000'000));
      }
    });
    std::vector<int> order(atoms_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int atom) { return ids[atom]; });
    for (const int atom : order) {
      if (!system_.ids.empty() && system_.ids.back() == ids[atom]) {
        lines_.fail(fmt::format("two atoms have the id {}", ids[atom]));
      }
      system_.ids.push_back(ids[atom]);
      system_.types.push_back(types[atom]);
      system_.positions.push_back(positions[atom]);
      result_.images.push_back(images[atom]);
    }
  }

  void read_velocities() {
    if (system_.positions.empty()) {
      lines_.fail("Velocities must come after Atoms");
    }
    system_.velocities.assign(atoms_, {NAN});
    each_line(atoms_, "Velocities", [&] {
      lines_.require_words(4, "a velocity's line");
      const std::int64_t id = lines_.whole(0, 1, INT64_MAX);
      const auto atom = std::ranges::lower_bound(system_.ids, id) - system_.ids.begin();
      if (atom == atoms_ || system_.ids[atom] != id || !std::isnan(system_.velocities[atom].x)) {
        lines_.fail(fmt::format("there is no atom {}, or it has a velocity already", id));
      }
      system_.velocities[atom] = lines_.vector(1);
    });
  }

  WordLines lines_;
  Configuration result_;
  System system_;
  std::int64_t atoms_ = 0;
  int types_ = 0;
  std::vector<double> type_masses_;
  std::set<int> edges_;
  std::set<std::string> sections_;
  std::map<std::string, int, std::less<>> labels_;
};

/// The same lattice, with no tilt beyond half an edge: LAMMPS refuses more.
Cell least_tilted(Cell cell) {
  const Basis axes = standard_axes(cell);
  for (const auto& [edge, along] : {std::pair(2, 1), {2, 0}, {1, 0}}) {
    if (cell.periodic[edge] && cell.periodic[along]) {
      const double tilt = dot(cell.edges[edge], axes[along]) / dot(cell.edges[along], axes[along]);
      cell.edges[edge] -= std::nearbyint(tilt) * cell.edges[along];
    }
  }
  return cell;
}

std::string coefficients_of(const LennardJones& field, int types) {
  std::string text = "\nPairIJ Coeffs # lj/cut\n\n";
  for (int one = 0; one < types; ++one) {
    for (int other = one; other < types; ++other) {
      text += fmt::format("{} {} {} {} {}\n", one + 1, other + 1, field.epsilon[one * types + other],
                          field.sigma[one * types + other], field.cutoff);
    }
  }
  return text;
}

}  // namespace

Configuration read_lammps_data(io::LineReader& lines) {
  return DataReader(lines).read();
}

bool has_masses_by_type(const System& system) {
  std::vector<std::optional<double>> masses(system.type_names.size());
  for (std::int64_t atom = 0; atom < system.size(); ++atom) {
    const double mass = system.masses[atom];
    if (std::exchange(masses[system.types[atom]], mass).value_or(mass) != mass) {
      return false;
    }
  }
  return true;
}

void write_lammps_data(const Sink& sink, const System& system) {
  if (!has_masses_by_type(system)) {
    throw InputError("atoms of one type differ in mass, which a data file cannot hold; write extended XYZ");
  }
  const Cell cell = least_tilted(system.cell);
  const Basis axes = standard_axes(cell);
  const Basis edges{project(axes, cell.edges[0]), project(axes, cell.edges[1]), project(axes, cell.edges[2])};
  const Vector origin = project(axes, cell.origin);
  std::string head = fmt::format("LAMMPS data file from headrace, units = {}\n\n{} atoms\n{} atom types\n\n",
                                 system.units == Units::metal  ? "metal"
                                 : system.units == Units::real ? "real"
                                                               : "lj",
                                 system.size(), system.type_names.size());
  for (int axis = 0; axis < 3; ++axis) {
    head += fmt::format("{0} {1} {2}lo {2}hi\n", origin[axis], origin[axis] + edges[axis][axis], "xyz"[axis]);
  }
  if (edges[1].x != 0 || edges[2].x != 0 || edges[2].y != 0) {
    head += fmt::format("{} {} {} xy xz yz\n", edges[1].x, edges[2].x, edges[2].y);
  }
  head += "\nMasses\n\n";
  for (int type = 0; type < std::ssize(system.type_names); ++type) {
    const std::string& name = system.type_names[type];
    const auto first = std::ranges::find(system.types, type) - system.types.begin();
    const double mass =
        first < system.size() ? system.masses[first] : std::max(mass_of(element_named(name)), 1.0);
    head +=
        fmt::format("{} {}{}\n", type + 1, mass, element_named(name) > 0 ? fmt::format(" # {}", name) : "");
  }
  if (system.lennard_jones) {
    head += coefficients_of(*system.lennard_jones, static_cast<int>(system.type_names.size()));
  }
  sink(head + "\nAtoms # atomic\n\n");
  const Basis duals = duals_of(cell);
  write_lines(sink, system.size(), [&](auto text, std::int64_t atom) {
    const Vector image = image_of(cell, duals, system.positions[atom]);
    const Vector place = project(axes, system.positions[atom] - combine(cell.edges, image));
    fmt::format_to(text, "{} {} {} {} {} {} {} {}\n", system.id(atom), system.types[atom] + 1, place.x,
                   place.y, place.z, std::lround(image.x), std::lround(image.y), std::lround(image.z));
  });
  sink(system.velocities.empty() ? "" : "\nVelocities\n\n");
  write_lines(sink, std::ssize(system.velocities), [&](auto text, std::int64_t atom) {
    const Vector velocity = (system.units == Units::real ? 1e-3 : 1) * project(axes, system.velocities[atom]);
    fmt::format_to(text, "{} {} {} {}\n", system.id(atom), velocity.x, velocity.y, velocity.z);
  });
}

}  // namespace headrace::particles
