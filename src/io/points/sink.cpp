#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "headrace/io/text.hpp"
#include "io/points/formats.hpp"

namespace headrace::io {
namespace {

constexpr std::string_view axis_names = "xyz";

/// The better come first.
constexpr std::array<std::string_view, 3> usual_names{
    "x lon long lng longitude easting east point_x xcoord x_coord e",
    "y lat latitude northing north point_y ycoord y_coord n",
    "z elevation elev ele height altitude alt point_z zcoord z_coord h"};

/// In lower case, and without a unit: `x` for `X (m)` and `X_m`.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(trim(name.substr(0, name.find_first_of("(["))));
  for (const std::string_view ending : {".", "_m", "_ft", "_dd", "_deg"}) {
    plain.resize(plain.size() - (plain.ends_with(ending) ? ending.size() : 0));
  }
  return plain;
}

/// Or the number of names.
std::size_t usual_column(int axis, const std::vector<std::string>& names) {
  for (std::string_view rest = usual_names[axis]; !rest.empty();) {
    const auto found = std::ranges::find(names, take_word(rest), plain_name);
    if (found != names.end()) {
      return found - names.begin();
    }
  }
  return names.size();
}

std::string list_of(const std::vector<std::string>& names, std::size_t count) {
  constexpr std::size_t most_listed = 30;
  std::string list;
  for (std::size_t column = 0; column < std::min(names.size(), most_listed); ++column) {
    list += (column > 0 ? ", " : "") + quote(names[column]);
  }
  return names.empty() ? fmt::format("{} columns without names", count) : "the columns " + list;
}

}  // namespace

PointSink::PointSink(const Input& input, const PointOptions& options, PointCloud& cloud)
    : name_(input.name()), file_bytes_(input.size().value_or(0)), options_(&options), cloud_(&cloud) {
  if (cloud.dimension == 0) {
    cloud.dimension = options.dimension;
  }
}

std::size_t PointSink::given_column(int axis, const std::vector<std::string>& names,
                                    std::size_t count) const {
  const std::string& wanted = options_->columns[axis];
  if (wanted.empty()) {
    return names.empty() ? count : usual_column(axis, names);
  }
  const bool spelt_exactly = std::ranges::find(names, wanted) != names.end();
  const auto is_wanted = [&](const std::string& name) {
    return spelt_exactly ? name == wanted
                         : lower_case(name) == lower_case(wanted) || plain_name(name) == lower_case(wanted);
  };
  if (std::ranges::count_if(names, is_wanted) > 1) {
    fail(fmt::format("several columns are called {}: give the number of one", quote(wanted)));
  }
  if (const auto found = std::ranges::find_if(names, is_wanted); found != names.end()) {
    return found - names.begin();
  }
  const bool is_own_name = names.empty() && lower_case(wanted) == axis_names.substr(axis, 1);
  const std::size_t number = is_own_name ? axis + 1 : to_number<std::size_t>(wanted).value_or(0);
  if (number < 1 || number > count) {
    fail(fmt::format("there is no column {} for {}: it has {}", quote(wanted), axis_names[axis],
                     list_of(names, count)));
  }
  return number - 1;
}

std::array<std::size_t, 3> PointSink::choose_columns(const std::vector<std::string>& names,
                                                     std::size_t count) {
  if (count < 2) {
    fail("a point needs two or three coordinates, and it has " + list_of(names, count));
  }
  std::size_t x = given_column(0, names, count);
  std::size_t y = given_column(1, names, count);
  if (x == count || y == count) {
    if (!options_->columns[0].empty() || !options_->columns[1].empty()) {
      fail("name the columns of both x and y: it has " + list_of(names, count));
    }
    // pandas and R begin with a column of row numbers that has no name.
    x = !names.empty() && names[0].empty() && count > 2 ? 1 : 0;
    y = x + 1;
    if (!names.empty()) {
      note(fmt::format("no columns are called x and y, so {} and {} are taken", quote(names[x]),
                       quote(names[y])));
    }
  }
  const std::size_t z = cloud_->dimension == 2 ? count : choose_height(names, count, x, y);
  cloud_->dimension = z < count ? 3 : 2;
  return {x, y, z < count ? z : y};
}

/// `count` for none.
std::size_t PointSink::choose_height(const std::vector<std::string>& names, std::size_t count, std::size_t x,
                                     std::size_t y) {
  const std::size_t z = given_column(2, names, count);
  const std::size_t next = std::max(x, y) + 1;
  if (z < count) {
    if (options_->columns[2].empty() && plain_name(names[z]) != "z" && count > 3) {
      note(fmt::format("{} is taken for z", quote(names[z])));
    }
    return z;
  }
  const bool has_named_axes = !names.empty() && usual_column(0, names) == x;
  if (next < count && (!has_named_axes || (cloud_->dimension == 3 && next + 1 == count))) {
    return next;
  }
  if (cloud_->dimension == 3) {
    fail("a column for z is wanted, and it has " + list_of(names, count));
  }
  if (next < count) {
    note("no column is called z, so the points are taken to lie in the plane");
  }
  return count;
}

void PointSink::expect_plain_points(std::string_view format) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& wanted = options_->columns[axis];
    if (!wanted.empty() && lower_case(wanted) != axis_names.substr(axis, 1)) {
      fail(fmt::format("there is no column {} in {}", quote(wanted), format));
    }
  }
  cloud_->dimension = cloud_->dimension == 2 ? 2 : 3;
}

void PointSink::expect(std::uint64_t points, std::size_t least_bytes_each) {
  if (cloud_->coordinates.empty() && points <= file_bytes_ / std::max<std::size_t>(least_bytes_each, 1)) {
    cloud_->coordinates.reserve(points * cloud_->dimension);
  }
}

std::string PointSink::skip_or_explain(const Coordinates& point) {
  for (int axis = 0; axis < cloud_->dimension; ++axis) {
    if (std::isinf(point[axis]) || (std::isnan(point[axis]) && !options_->skip_empty)) {
      return fmt::format("{} is {}", axis_names[axis], std::isinf(point[axis]) ? "infinite" : "NaN or empty");
    }
  }
  ++cloud_->skipped;
  return "";
}

void PointSink::note(std::string_view text) {
  cloud_->notes.push_back(fmt::format("{}: {}", name_, text));
}

void PointSink::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

}  // namespace headrace::io
