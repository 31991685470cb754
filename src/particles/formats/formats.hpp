// Each format's reader and writer.
#pragma once

#include <map>

#include "headrace/io/line_reader.hpp"
#include "headrace/particles/files.hpp"

namespace headrace::particles {

inline constexpr std::int64_t most_atoms = (1 << 30) - 1;
inline constexpr int most_types = 1024;

/// Atoms without a force field, and what their file says of one. A mass or a type's name that it lacks is 0
/// or empty.
struct Configuration {
  System system;
  bool is_lennard_jones = false;
  std::optional<Units> units{};
  bool names_are_species = false;
  bool has_own_time =
      false;  ///< Whether the velocities are in the time of the units, which for LAMMPS's `real` is fs.
  std::map<std::array<int, 2>, std::vector<double>> pair_coefficients{};
  std::vector<std::string> notes{};
  std::vector<Vector> images{};  ///< How many cells each atom has crossed. A free axis ignores them.
};

System read_system(io::Input input, const SystemOptions& options, const Cancellation& cancellation);

Configuration read_lammps_data(io::LineReader& lines);
Configuration read_extended_xyz(io::LineReader& lines);
Configuration read_nist(io::LineReader& lines);

/// LAMMPS's file, or GPUMD's `tersoff_1989`.
struct TersoffFile {
  std::string name;
  std::map<std::array<std::string, 3>, Tersoff::Entry> entries;

  std::vector<std::string> elements() const;
};
TersoffFile read_tersoff(io::Input input);

/// It has no positions, and the topology's box if there is one.
System read_prmtop(io::LineReader& lines);

struct AmberCoordinates {
  std::vector<Vector> positions;
  std::vector<Vector> velocities;
  std::optional<Vector> lengths;
  std::optional<Vector> angles;
};
/// A text or NetCDF restart, or a NetCDF trajectory's last frame.
AmberCoordinates read_amber_coordinates(io::Input input, std::int64_t atoms, bool expects_box);

/// AMBER's unit of speed, in angstroms a picosecond.
inline constexpr double amber_speed = 20.455;

/// Gives `sink` the text in pieces.
using Sink = std::function<void(std::string_view)>;
/// A data file can hold no others.
bool has_masses_by_type(const System& system);
void write_lammps_data(const Sink& sink, const System& system);
void write_rst7(const Sink& sink, const System& system, double time);
/// `more` is added to the second line.
void write_extended_xyz(const Sink& sink, const System& system, const Cell& cell,
                        std::span<const Vector> positions, std::span<const Vector> velocities,
                        std::string_view more);

/// The element, or else the type's name.
std::string_view species_of(const System& system, std::int64_t atom);

/// Calls `add(text, atom)` for each atom, and passes the text on as it grows.
template <class Add>
void write_lines(const Sink& sink, std::int64_t count, const Add& add) {
  std::string text;
  for (std::int64_t atom = 0; atom < count; ++atom) {
    add(std::back_inserter(text), atom);
    if (text.size() > 1 << 20 || atom + 1 == count) {
      sink(text);
      text.clear();
    }
  }
}

}  // namespace headrace::particles
