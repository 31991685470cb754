// ESRI's ASCII grid, with GDAL's `dx` and `dy` for cells that are not square.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "headrace/core/integers.hpp"
#include "headrace/io/pieces.hpp"
#include "io/raster/formats.hpp"
#include "io/words.hpp"

namespace headrace::io {
namespace {

constexpr std::array<std::string_view, 10> keywords{"ncols",     "nrows",       "xllcorner", "yllcorner",
                                                    "xllcenter", "yllcenter",   "cellsize",  "dx",
                                                    "dy",        "nodata_value"};

/// ArcGIS writes decimal commas where its user does.
double number_of(std::string_view word, const Words& words, std::string_view what) {
  if (const std::optional<double> number = to_number(word)) {
    return *number;
  }
  std::string text(word);
  std::ranges::replace(text, ',', '.');
  const std::optional<double> number = to_number(text);
  return number ? *number : words.value_of(word, what);
}

using Header = std::map<std::string, double>;

RasterLayout layout_of(const Header& header, const LineReader& lines) {
  if (header.empty()) {
    throw InputError(lines.input().name() + ": it is neither a GeoTIFF nor an ESRI ASCII grid");
  }
  const auto either = [&](const std::string& first, const std::string& second) {
    if (!header.contains(first) && !header.contains(second)) {
      lines.fail("the grid's header has no " + first);
    }
    return header.at(header.contains(first) ? first : second);
  };
  const auto size = [&](const std::string& key) {
    const double value = either(key, key);
    if (!(value >= 1 && value <= most_raster_cells && value == std::floor(value))) {
      lines.fail(
          fmt::format("{} is {}, and must be a whole number from 1 to {}", key, value, most_raster_cells));
    }
    return static_cast<std::int64_t>(value);
  };
  RasterLayout layout{.width = size("ncols"),
                      .height = size("nrows"),
                      .cell_width = either("cellsize", "dx"),
                      .cell_height = either("cellsize", "dy"),
                      .is_placed = true};
  layout.west = either("xllcorner", "xllcenter") - (header.contains("xllcorner") ? 0 : layout.cell_width / 2);
  layout.north = either("yllcorner", "yllcenter") -
                 (header.contains("yllcorner") ? 0 : layout.cell_height / 2) +
                 static_cast<double>(layout.height) * layout.cell_height;
  return layout;
}

/// The lowest float, which ArcGIS prints with fewer digits in the header than in the cells.
bool is_nodata(double value, std::optional<double> nodata) {
  return value == nodata || (nodata && *nodata < -3.4e38 && std::abs(value / *nodata - 1) < 1e-5);
}

/// Gives the raster its cells, as floats if they all are.
void keep_cells(const std::vector<double>& values, Raster& raster) {
  const auto is_whole = [](double value) {
    return std::abs(value) <= INT32_MAX && value == std::floor(value);
  };
  const auto is_float = [](double value) {
    return std::abs(value) < 1e38 && static_cast<float>(value) == value;
  };
  const auto all_are = [&](const auto& test) {
    return std::ranges::all_of(values, [&](double value) { return std::isnan(value) || test(value); });
  };
  const bool whole = is_whole(raster.storage.nodata.value_or(0)) && all_are(is_whole);
  raster.storage.type = whole ? NumberType::int32 : NumberType::float64;
  if (all_are(is_float)) {
    std::ranges::transform(values, raster.cells.emplace<Cells<float>>(std::ssize(values)).view().begin(),
                           [](double value) { return static_cast<float>(value); });
  } else {
    std::ranges::copy(values, raster.cells.emplace<Cells<double>>(std::ssize(values)).view().begin());
  }
}

void append_number(std::string& text, double value, bool as_integer) {
  std::array<char, 32> digits{};
  char* const last = digits.data() + digits.size();
  text.append(digits.data(), as_integer ? std::to_chars(digits.data(), last, std::llround(value)).ptr
                                        : std::to_chars(digits.data(), last, value).ptr);
}

}  // namespace

Raster read_ascii_grid(LineReader lines, std::int64_t most_cells) {
  Words words(lines);
  Header header;
  std::string_view word = words.next();
  for (; std::ranges::count(keywords, lower_case(word)) > 0; word = words.next()) {
    const std::string key = lower_case(word);
    header[key] = number_of(words.next(), words, "the value of " + key);
  }
  Raster raster{.layout = layout_of(header, lines)};
  raster.layout.check(lines.input().name(), most_cells);
  if (header.contains("nodata_value")) {
    raster.storage.nodata = header.at("nodata_value");
  }

  const std::int64_t cells = raster.layout.cells();
  const std::string what =
      fmt::format("one of its {} by {} values", raster.layout.width, raster.layout.height);
  std::vector<double> values;
  values.reserve(std::min(cells, lines.input().size().value_or(0) / 2));
  for (; std::ssize(values) < cells; word = words.next()) {
    const double value = number_of(word, words, what);
    values.push_back(is_nodata(value, raster.storage.nodata) ? std::numeric_limits<double>::quiet_NaN()
                                                             : value);
  }
  if (!word.empty()) {
    lines.fail(
        fmt::format("there are more than its {} by {} values", raster.layout.width, raster.layout.height));
  }
  keep_cells(values, raster);
  return raster;
}

void write_ascii_grid(CpuExecutor& cpu, Output& output, const RasterLayout& layout,
                      const RasterStorage& storage, const RowSource& source) {
  const bool as_integers = !is_real(storage.type);
  std::string header = fmt::format("ncols {}\nnrows {}\nxllcorner {}\nyllcorner {}\n", layout.width,
                                   layout.height, layout.west, layout.south());
  header += std::abs(layout.cell_width / layout.cell_height - 1) < 1e-14
                ? fmt::format("cellsize {}\n", layout.cell_width)
                : fmt::format("dx {}\ndy {}\n", layout.cell_width, layout.cell_height);
  if (storage.nodata) {
    append_number(header += "NODATA_value ", *storage.nodata, as_integers);
    header += '\n';
  }
  output.write(header);

  const std::int64_t rows_each = ceil_div(1 << 15, layout.width);
  const auto make = [&](std::int64_t piece) {
    std::string text;
    std::vector<double> values(layout.width);
    for (std::int64_t row = piece * rows_each; row < std::min(layout.height, (piece + 1) * rows_each);
         ++row) {
      source(row, view_of(values));
      for (const double value : values) {
        append_number(text, value, as_integers);
        text += ' ';
      }
      text.back() = '\n';
    }
    return text;
  };
  for_pieces_in_order(cpu, ceil_div(layout.height, rows_each), make,
                      [&](const std::string& text) { output.write(text); });
}

}  // namespace headrace::io
