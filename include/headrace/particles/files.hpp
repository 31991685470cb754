// The files of systems and their force fields.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/io/output.hpp"
#include "headrace/particles/system.hpp"

namespace headrace::particles {

/// Of sigma. Epsilon's mean is always geometric.
enum class Mixing : std::uint8_t { geometric, arithmetic };

/// One that does not apply to the system is an error.
struct SystemOptions {
  /// A file of Tersoff's parameters, or `lj`. A topology, NIST's files and pair coefficients need none.
  std::filesystem::path potential{};
  std::vector<std::string> elements{};  ///< Of each type, as the potential names them.
  std::optional<std::array<bool, 3>> periodic{};
  std::array<int, 3> copies{1, 1, 1};

  std::optional<double> cutoff{};
  std::optional<bool> tail{};

  /// For Lennard-Jones, with a value for each type. Without any they are the file's, or else 1.
  std::vector<double> epsilon{};
  std::vector<double> sigma{};
  std::optional<Mixing> mixing{};
  bool shift = false;
  std::optional<Units> units{};

  /// For AMBER.
  std::filesystem::path coordinates{};
  std::optional<Electrostatics> electrostatics{};
  std::optional<double> pme_tolerance{};

  std::function<void(std::string_view)> on_warning{};
};

/// LAMMPS's data, extended XYZ, NIST's Lennard-Jones configurations or an AMBER topology, told by content.
System read_system(const std::filesystem::path& path, const SystemOptions& options = {},
                   const Cancellation& cancellation = {});

/// Tersoff or Lennard-Jones for a system that was made in memory, with all the options that apply to those.
void set_force_field(System& system, const SystemOptions& options);

/// `p p f` or `ppf`: for each axis `p` if it is periodic, and `f` or `s` if it is free.
std::array<bool, 3> parse_boundary(std::string_view text);

enum class SystemFormat : std::uint8_t { lammps_data, extended_xyz, rst7 };

/// By the extension: .xyz or .extxyz, .rst7 or .inpcrd, and .data or .lmp. Throws InputError for any other.
SystemFormat system_format_of(const std::filesystem::path& path);

/// With the velocities, if it has any. Only rst7 keeps the time, in ps.
void write_system(io::Output& output, const System& system, SystemFormat format, double time = 0);

}  // namespace headrace::particles
