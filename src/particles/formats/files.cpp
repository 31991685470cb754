#include <fmt/core.h>

#include <algorithm>

#include "headrace/io/file_names.hpp"
#include "particles/formats/potentials.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {
namespace {

enum class Kind : std::uint8_t { lammps_data, extended_xyz, nist, prmtop };

/// By how many numbers, and nothing else, each of its first two lines has.
Kind kind_of(std::string_view start) {
  start = io::trim(start);
  if (start.starts_with("%VERSION") || start.starts_with("%FLAG")) {
    return Kind::prmtop;
  }
  std::array<int, 2> numbers{};
  for (int& count : numbers) {
    std::string_view line = start.substr(0, start.find_first_of("\r\n"));
    start = io::trim(start.substr(line.size()));
    for (line = io::trim(line); !line.empty() && count >= 0;) {
      count = io::to_number(io::take_word(line)) ? count + 1 : -1;
    }
  }
  return numbers[0] == 1 ? Kind::extended_xyz : numbers == std::array{3, 1} ? Kind::nist : Kind::lammps_data;
}

/// Coordinates of another molecule, or in another order, have bonds of the wrong length.
void check_fit(const System& system) {
  std::int64_t strained = 0;
  const Amber::Spring<2>* worst = nullptr;
  const auto strain_of = [&](const Amber::Spring<2>& bond) {
    return length(system.positions[bond.atoms[0]] - system.positions[bond.atoms[1]]) - bond.rest;
  };
  for (const Amber::Spring<2>& bond : system.amber->bonds) {
    strained += std::abs(strain_of(bond)) > 0.5 ? 1 : 0;
    worst = worst == nullptr || std::abs(strain_of(bond)) > std::abs(strain_of(*worst)) ? &bond : worst;
  }
  if (strained > 0 && (20 * strained > std::ssize(system.amber->bonds) || strain_of(*worst) > 2)) {
    throw InputError(
        fmt::format("the coordinates do not fit the topology: {} bonds are far from their lengths, and that "
                    "of {} and {} is {:.2f} A for {:.2f}",
                    strained, describe_atom(system, worst->atoms[0]), describe_atom(system, worst->atoms[1]),
                    strain_of(*worst) + worst->rest, worst->rest));
  }
}

void set_box(System& system, const AmberCoordinates& coordinates, const SystemOptions& options) {
  const bool has_box = coordinates.lengths && *coordinates.lengths != Vector();
  if (has_box) {
    system.cell = cell_of({*coordinates.lengths, coordinates.angles.value_or(shape_of(system.cell).angles)});
  }
  Amber& amber = *system.amber;
  amber.electrostatics = options.electrostatics.value_or(system.cell.is_periodic() ? Electrostatics::pme
                                                                                   : Electrostatics::vacuum);
  if (amber.electrostatics == Electrostatics::pme) {
    if (!has_box && system.cell.is_periodic()) {
      warn(options, "the coordinates have no box, so the topology's is taken");
    }
    amber.cutoff = options.cutoff.value_or(amber.cutoff);
    amber.tolerance = options.pme_tolerance.value_or(0);
    amber.tail = options.tail.value_or(true);
    return;
  }
  refuse_option(options.cutoff || options.pme_tolerance || options.tail, "a cutoff, a tolerance or a tail",
                "PME: in vacuum and with generalised Born all pairs count");
  if (system.cell.is_periodic()) {
    warn(options, "the box is not used without PME");
  }
  system.cell = cell_around(system.positions);
}

System read_amber(io::LineReader& lines, const SystemOptions& options, const Cancellation& cancellation) {
  refuse_option(!options.potential.empty() || !options.elements.empty() || options.periodic ||
                    !options.epsilon.empty() || !options.sigma.empty() || options.mixing || options.shift ||
                    options.units,
                "a potential, its elements, parameters, units or boundary",
                "systems without an AMBER topology");
  if (options.coordinates.empty()) {
    throw InputError(fmt::format("{} is a topology, and needs coordinates", lines.input().name()));
  }
  System system = read_prmtop(lines);
  AmberCoordinates coordinates = read_amber_coordinates(io::Input(options.coordinates, cancellation),
                                                        std::ssize(system.masses), system.cell.is_periodic());
  system.positions = std::move(coordinates.positions);
  system.velocities = std::move(coordinates.velocities);
  set_box(system, coordinates, options);
  check_system(system);
  make_whole(system);
  check_fit(system);
  return system;
}

System repeated(System system, const SystemOptions& options) {
  return options.copies == std::array{1, 1, 1} ? std::move(system) : repeat(system, options.copies);
}

}  // namespace

System read_system(io::Input input, const SystemOptions& options, const Cancellation& cancellation) {
  input.decode_text();
  const Kind kind = kind_of(input.peek(1024));
  io::LineReader lines(std::move(input));
  if (kind == Kind::prmtop) {
    return repeated(read_amber(lines, options, cancellation), options);
  }
  Configuration configuration = (kind == Kind::extended_xyz ? read_extended_xyz
                                 : kind == Kind::nist       ? read_nist
                                                            : read_lammps_data)(lines);
  for (const std::string& note : configuration.notes) {
    warn(options, fmt::format("{}: {}", lines.input().name(), note));
  }
  return repeated(with_potential(std::move(configuration), options), options);
}

System read_system(const std::filesystem::path& path, const SystemOptions& options,
                   const Cancellation& cancellation) {
  return read_system(io::Input(path, cancellation), options, cancellation);
}

void set_force_field(System& system, const SystemOptions& options) {
  if (system.amber) {
    throw InputError("a topology has its own force field");
  }
  system = repeated(with_potential({.system = system, .names_are_species = true}, options), options);
}

std::array<bool, 3> parse_boundary(std::string_view text) {
  std::string letters = io::lower_case(text);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == ','; });
  if (letters.size() != 3 || letters.find_first_not_of("pfsm") != std::string::npos) {
    throw InputError(fmt::format(
        "{} is not a boundary such as ppf: p for a periodic axis, and f for a free one", io::quote(text)));
  }
  return {letters[0] == 'p', letters[1] == 'p', letters[2] == 'p'};
}

SystemFormat system_format_of(const std::filesystem::path& path) {
  const std::string extension = io::extension_of(path);
  if (extension == ".xyz" || extension == ".extxyz") {
    return SystemFormat::extended_xyz;
  }
  if (extension == ".rst7" || extension == ".inpcrd") {
    return SystemFormat::rst7;
  }
  if (extension != ".data" && extension != ".lmp") {
    throw InputError(
        fmt::format("{} must end in .data, .lmp, .xyz, .extxyz, .rst7 or .inpcrd", path.string()));
  }
  return SystemFormat::lammps_data;
}

void write_system(io::Output& output, const System& system, SystemFormat format, double time) {
  check_atoms(system);
  const Sink sink = [&](std::string_view text) { output.write(text); };
  if (format == SystemFormat::extended_xyz) {
    write_extended_xyz(sink, system, system.cell, system.positions, system.velocities, "");
  } else if (format == SystemFormat::rst7) {
    write_rst7(sink, system, time);
  } else if (system.amber) {
    throw InputError("a system with a topology is written as rst7 or extended XYZ");
  } else {
    write_lammps_data(sink, system);
  }
}

}  // namespace headrace::particles
