#include <fmt/core.h>

#include <cmath>

#include "headrace/flow/files.hpp"
#include "headrace/io/table_reader.hpp"

namespace headrace::flow {

TimeSeries read_series(io::Input input, std::vector<std::string>& notes) {
  io::TableReader table{io::LineReader(std::move(input))};
  if (table.columns() < 2) {
    throw InputError(
        fmt::format("{}: it has no row of two numbers, the time in seconds and the value", table.name()));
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
  for (const std::string& title : table.titles()) {
    notes.push_back(fmt::format("{}: the line {} is taken for a title", table.name(), io::quote(title)));
  }
  std::ranges::move(table.notes(), std::back_inserter(notes));
  return series;
}

}  // namespace headrace::flow
