// AMBER's coordinates.
#include <fmt/format.h>

#include <algorithm>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"
#include "particles/formats/formats.hpp"
#include "particles/formats/netcdf.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {
namespace {

constexpr std::size_t field_width = 12;

std::vector<Vector> as_vectors(std::span<const double> values, double factor = 1) {
  std::vector<Vector> vectors(values.size() / 3);
  for (std::size_t place = 0; place < vectors.size(); ++place) {
    vectors[place] = factor * Vector{values[3 * place], values[3 * place + 1], values[3 * place + 2]};
  }
  return vectors;
}

void check_count(const std::string& name, std::int64_t found, std::int64_t atoms) {
  if (found != atoms) {
    throw InputError(fmt::format(
        "the coordinates do not fit the topology: {} has {} atoms, and the topology {}", name, found, atoms));
  }
}

AmberCoordinates read_netcdf(io::Input input, std::int64_t atoms) {
  std::string bytes;
  std::vector<char> piece(1 << 16);
  while (const std::size_t size = input.read(piece)) {
    bytes.append(piece.data(), size);
  }
  const netcdf::File file(input.name(), std::move(bytes));
  const auto vectors = [&](const char* variable) {
    return as_vectors(file.values(variable).value_or(std::vector<double>()));
  };
  AmberCoordinates result{vectors("coordinates"), vectors("velocities")};
  check_count(input.name(), std::ssize(result.positions), atoms);
  const std::vector<Vector> lengths = vectors("cell_lengths");
  const std::vector<Vector> angles = vectors("cell_angles");
  if (!lengths.empty() && !angles.empty()) {
    result.lengths = lengths[0];
    result.angles = angles[0];
  }
  return result;
}

/// Adds the fields if all are numbers.
bool add_numbers(const std::vector<std::string_view>& fields, std::vector<double>& values) {
  const auto number = [](std::string_view field) { return io::to_number(io::trim(field)).value_or(NAN); };
  if (!std::ranges::all_of(fields, [&](std::string_view field) { return std::isfinite(number(field)); })) {
    return false;
  }
  std::ranges::transform(fields, std::back_inserter(values), number);
  return true;
}

/// The fields have a fixed width and may touch, but some programs only set them apart by blanks.
std::vector<double> read_numbers(io::LineReader& lines) {
  std::vector<double> values;
  bool were_fixed = true;
  bool may_be_cut = false;
  while (const std::optional<std::string_view> whole = lines.next()) {
    const std::string_view line = whole->substr(0, whole->find_last_not_of(" \t") + 1);
    std::vector<std::string_view> fixed;
    for (std::size_t first = 0; first < line.size(); first += field_width) {
      fixed.push_back(line.substr(first, field_width));
    }
    const auto is_flush = [](std::string_view field) {
      return field.size() == field_width && field.find('.') != std::string_view::npos && field.back() != ' ';
    };
    if (line.empty() || (std::ranges::all_of(fixed, is_flush) && add_numbers(fixed, values))) {
      continue;
    }
    std::vector<std::string_view> words;
    for (std::string_view rest = line; !rest.empty();) {
      words.push_back(io::take_word(rest));
    }
    may_be_cut = were_fixed && !values.empty() &&
                 std::ranges::all_of(std::span(fixed).first(fixed.size() - 1), is_flush) && words.size() > 1;
    were_fixed = false;
    if (!add_numbers(words, values)) {
      lines.fail(fmt::format("{} is not a line of finite numbers", io::quote(line)));
    }
  }
  if (may_be_cut) {
    lines.fail("the file is cut off within a number");
  }
  return values;
}

AmberCoordinates read_text(io::Input input, std::int64_t atoms, bool expects_box) {
  io::LineReader lines(std::move(input));
  lines.next();
  std::string_view second = lines.next().value_or("");
  const auto count = io::to_number<std::int64_t>(io::take_word(second));
  if (!count) {
    lines.fail("these are not AMBER's coordinates, whose second line begins with the number of atoms");
  }
  check_count(lines.input().name(), *count, atoms);
  const std::vector<double> values = read_numbers(lines);
  const std::int64_t beyond = std::ssize(values) - 3 * atoms;
  const auto is_box = [](std::int64_t size) { return size == 3 || size == 6; };
  // With one or two atoms, a box looks like velocities.
  const bool has_velocities = is_box(beyond - 3 * atoms)
                                  ? !(is_box(beyond) && expects_box)
                                  : beyond == 3 * atoms && !(is_box(beyond) && expects_box);
  const std::int64_t in_box = beyond - (has_velocities ? 3 * atoms : 0);
  if (in_box != 0 && !is_box(in_box)) {
    lines.fail(
        fmt::format("the file is cut off or too long: it has {} numbers, and {} atoms need {}, twice that "
                    "with velocities, and 6 more for a box",
                    values.size(), atoms, 3 * atoms));
  }
  const std::span<const double> all = values;
  AmberCoordinates result{as_vectors(all.first(3 * atoms)),
                          as_vectors(all.subspan(3 * atoms, has_velocities ? 3 * atoms : 0), amber_speed)};
  const std::vector<Vector> box = as_vectors(all.last(in_box));
  result.lengths = box.empty() ? std::nullopt : std::optional(box[0]);
  result.angles = box.size() < 2 ? std::nullopt : std::optional(box[1]);
  return result;
}

void write_fields(const Sink& sink, std::span<const Vector> vectors, double factor) {
  write_lines(sink, std::ssize(vectors), [&](auto text, std::int64_t place) {
    for (int axis = 0; axis < 3; ++axis) {
      // A large value gives up decimals, and Fortran heeds the point.
      const double value = factor * vectors[place][axis];
      fmt::format_to(text, "{:12.{}f}", value,
                     value > -999 && value < 9999 ? 7
                     : std::abs(value) < 99999    ? 5
                                                  : 2);
    }
    if (place % 2 == 1 || place + 1 == std::ssize(vectors)) {
      text = '\n';
    }
  });
}

}  // namespace

AmberCoordinates read_amber_coordinates(io::Input input, std::int64_t atoms, bool expects_box) {
  const std::string start = input.peek(4);
  if (start == "\x89HDF") {
    throw InputError(
        fmt::format("{} is in NetCDF-4; convert it with: nccopy -k 64-bit-offset", input.name()));
  }
  const bool is_netcdf =
      start.size() == 4 && start.starts_with(netcdf::signature) && static_cast<std::uint8_t>(start[3]) < 8;
  return is_netcdf ? read_netcdf(std::move(input), atoms) : read_text(std::move(input), atoms, expects_box);
}

void write_rst7(const Sink& sink, const System& system, double time) {
  const Basis axes = standard_axes(system.cell);
  std::vector<Vector> positions = system.positions;
  std::vector<Vector> velocities = system.velocities;
  Wrapper(system).wrap(positions, system.cell);
  for (std::vector<Vector>* const values : {&positions, &velocities}) {
    std::ranges::transform(*values, values->begin(),
                           [&](const Vector& value) { return project(axes, value); });
  }
  sink(fmt::format("Restart from headrace\n{:{}}{:15.7E}\n", system.size(), system.size() < 100000 ? 5 : 6,
                   time));
  write_fields(sink, positions, 1);
  write_fields(sink, velocities, 1 / amber_speed);
  if (system.cell.is_periodic()) {
    const CellShape shape = shape_of(system.cell);
    write_fields(sink, std::array{shape.lengths, shape.angles}, 1);
  }
}

}  // namespace headrace::particles
