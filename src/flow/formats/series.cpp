#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/flow/files.hpp"
#include "headrace/io/table_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::flow {
namespace {

/// Whether one of these is among the runs of letters in a column's name.
bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted) {
  std::string words = io::lower_case(name);
  std::ranges::replace_if(words, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  for (std::string_view rest = io::trim(words); !rest.empty();) {
    if (std::ranges::count(wanted, io::take_word(rest)) > 0) {
      return true;
    }
  }
  return false;
}

/// What a name has in its last brackets, or else all of it, in small letters.
std::string unit_in(std::string_view name) {
  const std::size_t first = name.find_last_of("([");
  return io::lower_case(
      first == std::string_view::npos ? name : name.substr(first, name.find_first_of(")]", first) - first));
}

double seconds_in_unit(std::string name) {
  if (const std::size_t genitive = name.find("'s"); genitive != std::string::npos) {
    name.erase(genitive, 2);
  }
  return has_word(name, {"s", "sec", "secs", "second", "seconds"})          ? 1
         : has_word(name, {"ms", "milliseconds"})                           ? 1e-3
         : has_word(name, {"min", "mins", "minute", "minutes", "timemin"})  ? 60
         : has_word(name, {"h", "hr", "hrs", "hour", "hours", "timehours"}) ? 3600
         : has_word(name, {"d", "day", "days"})                             ? 86400
                                                                            : 1;
}

bool has_other_unit(std::string_view name) {
  const std::string unit = unit_in(name);
  const std::string_view divisor = std::string_view(unit).substr(std::min(unit.rfind('/'), unit.size()));
  if (has_word(unit, {"mm"})) {
    return !has_word(unit, {"h", "hr", "hour"});
  }
  return has_word(unit,
                  {"cfs", "cusec", "cusecs", "ft", "feet", "inch", "inches", "cm", "ml", "lps", "gpm"}) ||
         has_word(divisor, {"min", "h", "hr", "hour", "d", "day"}) ||
         (has_word(unit, {"l"}) && has_word(unit, {"s"})) ||
         (has_word(unit, {"in"}) && has_word(unit, {"h", "hr"})) || unit.find("m3h") != std::string::npos ||
         unit.starts_with("(m/s");
}

}  // namespace

TimeSeries read_series(io::Input input, std::vector<std::string>& notes) {
  io::TableReader table{io::LineReader(std::move(input))};
  if (table.columns() < 2) {
    throw InputError(
        fmt::format("{}: it has no row of two numbers, the time in seconds and the value", table.name()));
  }
  const std::vector<std::string>& names = table.names();
  if (!names.empty() && has_other_unit(names[1])) {
    throw InputError(fmt::format("{}: the column {} has another unit than m, m3/s or mm/h", table.name(),
                                 io::quote(names[1])));
  }
  const double unit = names.empty() ? 1 : seconds_in_unit(names[0]);
  if (unit != 1) {
    notes.push_back(fmt::format("{}: the times in {} are taken in units of {} s", table.name(),
                                io::quote(names[0]), unit));
  }
  TimeSeries series;
  while (table.next()) {
    const std::optional<double> time = table.number(0);
    const std::optional<double> value = table.number(1);
    if (!time || !value || !std::isfinite(*time) || !std::isfinite(*value)) {
      table.fail("the time or the value is missing, or is not finite");
    }
    for (std::size_t column = 2; column < table.columns(); ++column) {
      if (table.number(column)) {
        table.fail("a series has just two columns, the time in seconds and the value");
      }
    }
    if (!series.times.empty() && *time < series.times.back()) {
      table.fail(fmt::format("the times must rise, and {} follows {}", *time, series.times.back()));
    }
    series.times.push_back(*time);
    series.values.push_back(*value);
  }
  for (double& time : series.times) {
    time *= unit;
  }
  std::ranges::move(table.notes_on_titles(), std::back_inserter(notes));
  std::ranges::move(table.notes(), std::back_inserter(notes));
  return series;
}

}  // namespace headrace::flow
