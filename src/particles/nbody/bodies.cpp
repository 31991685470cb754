// Bodies from a table, to a table, and from Plummer's model.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "headrace/io/table_reader.hpp"
#include "headrace/io/text.hpp"
#include "particles/formats/formats.hpp"
#include "particles/nbody/bodies.hpp"
#include "particles/system/cell.hpp"
#include "particles/system/random.hpp"

namespace headrace::particles {
namespace {

constexpr std::array<std::string_view, 8> column_names{"m", "x", "y", "z", "vx", "vy", "vz", "name"};
constexpr int name_column = 7;

using Columns = std::array<std::optional<std::size_t>, column_names.size()>;

Columns columns_of(const io::TableReader& table, std::vector<std::string>& notes) {
  Columns columns;
  if (table.names().empty()) {
    if (table.columns() != 7 && table.columns() != 8) {
      throw InputError(fmt::format(
          "{} has no line of names, and so needs the columns m, x, y, z, vx, vy and vz, maybe after a name",
          table.name()));
    }
    for (std::size_t column = 0; column < table.columns(); ++column) {
      columns[(column + name_column * (table.columns() - 7)) % table.columns()] = column;
    }
    return columns;
  }
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const std::string whole = io::lower_case(table.names()[column]);
    std::string name(io::trim(std::string_view(whole).substr(0, whole.find_first_of("(["))));
    std::erase(name, '_');
    const auto* const found = std::ranges::find(column_names, name == "mass"                   ? "m"
                                                              : name == "body" || name == "id" ? "name"
                                                                                               : name);
    if (found == column_names.end() || (*found == "name" && columns[name_column])) {
      notes.push_back(
          fmt::format("{}: the column {} is not used", table.name(), io::quote(table.names()[column])));
    } else if (std::exchange(columns[found - column_names.begin()], column)) {
      throw InputError(fmt::format("{} has two columns for {}", table.name(), *found));
    }
  }
  const bool is_flat = !columns[3] && !columns[6];
  for (int column = 0; column < name_column; ++column) {
    if (!columns[column] && !(is_flat && column % 3 == 0 && column > 0)) {
      throw InputError(fmt::format("{} has no column {}", table.name(), column_names[column]));
    }
  }
  return columns;
}

Vector direction(Random& random) {
  const double height = 2 * random.uniform() - 1;
  const double angle = 2 * std::numbers::pi * random.uniform();
  const double radius = std::sqrt(1 - height * height);
  return {radius * std::cos(angle), radius * std::sin(angle), height};
}

}  // namespace

Bodies read_bodies(io::Input input, const std::function<void(std::string_view)>& on_warning) {
  io::TableReader table{io::LineReader(std::move(input))};
  if (table.columns() == 0) {
    throw InputError(fmt::format("{} has no bodies", table.name()));
  }
  std::vector<std::string> notes = table.notes_on_titles();
  const Columns columns = columns_of(table, notes);
  Bodies bodies;
  while (table.next()) {
    std::array<double, name_column> values{};
    for (int column = 0; column < name_column; ++column) {
      values[column] = columns[column] ? table.number(*columns[column]).value_or(NAN) : 0;
      if (!std::isfinite(values[column]) || values[0] < 0) {
        table.fail(values[0] < 0 ? "the mass is negative"
                                 : fmt::format("{} is missing or not finite", column_names[column]));
      }
    }
    bodies.masses.push_back(values[0]);
    bodies.positions.push_back({values[1], values[2], values[3]});
    bodies.velocities.push_back({values[4], values[5], values[6]});
    if (columns[name_column]) {
      bodies.names.push_back(table.text(*columns[name_column]));
    }
  }
  std::ranges::copy(table.notes(), std::back_inserter(notes));
  if (on_warning) {
    std::ranges::for_each(notes, on_warning);
  }
  return bodies;
}

Bodies read_bodies(const std::filesystem::path& path, const std::function<void(std::string_view)>& on_warning,
                   const Cancellation& cancellation) {
  return read_bodies(io::Input(path, cancellation), on_warning);
}

void write_bodies(io::Output& output, const Bodies& bodies) {
  output.write(bodies.names.empty() ? "m,x,y,z,vx,vy,vz\n" : "name,m,x,y,z,vx,vy,vz\n");
  write_lines([&](std::string_view text) { output.write(text); }, bodies.size(),
              [&](auto text, std::int64_t body) {
                const Vector& position = bodies.positions[body];
                const Vector& velocity = bodies.velocities[body];
                fmt::format_to(text, "{}{},{},{},{},{},{},{}\n",
                               bodies.names.empty() ? "" : io::csv_field(bodies.names[body]) + ",",
                               bodies.masses[body], position.x, position.y, position.z, velocity.x,
                               velocity.y, velocity.z);
              });
}

/// As Aarseth, Henon and Wielen (1974) draw it, without the outermost thousandth of the mass.
Bodies plummer(std::int64_t count, std::uint64_t seed) {
  if (count < 2 || count > 1 << 28) {
    throw InputError("Plummer's sphere has from 2 to 2^28 bodies");
  }
  constexpr double scale = 3 * std::numbers::pi / 16;
  const double mass = 1 / static_cast<double>(count);
  Bodies bodies{.masses = std::vector(count, mass)};
  Vector centre;
  Vector drift;
  for (std::int64_t body = 0; body < count; ++body) {
    Random random = Random(seed).branch(body);
    const double radius = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
    double share = random.uniform();  // Of the speed of escape.
    while (0.1 * random.uniform() > share * share * std::pow(1 - share * share, 3.5)) {
      share = random.uniform();
    }
    centre += mass * bodies.positions.emplace_back(scale * radius * direction(random));
    drift += mass * bodies.velocities.emplace_back(share * std::sqrt(2 / (scale * std::hypot(1, radius))) *
                                                   direction(random));
  }
  for (std::int64_t body = 0; body < count; ++body) {
    bodies.positions[body] -= centre;
    bodies.velocities[body] -= drift;
  }
  return bodies;
}

}  // namespace headrace::particles
