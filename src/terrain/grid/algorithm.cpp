#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "headrace/terrain/grid.hpp"

namespace headrace::terrain {
namespace {

/// The first six are those of invdistnn.
constexpr std::array<std::string_view, 9> option_names{
    "power", "smoothing", "radius", "max_points", "min_points", "nodata", "radius1", "radius2", "angle"};

class Options {
 public:
  Options(std::string_view algorithm, std::span<const std::string_view> known)
      : algorithm_(algorithm), known_(known) {}

  void add(std::string_view option) {
    const std::size_t equals = option.find('=');
    const std::string name(io::trim(option.substr(0, equals)));
    if (std::ranges::find(known_, name) == known_.end()) {
      std::string names;
      for (const std::string_view known : known_) {
        names.append(names.empty() ? "" : ", ").append(known);
      }
      throw InputError(fmt::format("{} has no option {}; it takes {}", algorithm_, io::quote(name), names));
    }
    const std::optional<double> value =
        equals == std::string_view::npos ? std::nullopt : io::to_number(io::trim(option.substr(equals + 1)));
    if (!value || (!std::isfinite(*value) && name != "nodata")) {
      throw InputError(fmt::format("{} needs a number, as in {}=2", io::quote(option), name));
    }
    values_[name] = *value;
  }

  std::optional<double> find(const std::string& name) const {
    return values_.contains(name) ? std::optional(values_.at(name)) : std::nullopt;
  }

  std::int64_t count(const std::string& name, double otherwise) const {
    const double value = find(name).value_or(otherwise);
    if (value < 0 || value > INT32_MAX || value != std::floor(value)) {
      throw InputError(fmt::format("{} must be a whole number from 0 up, not {}", name, value));
    }
    return static_cast<std::int64_t>(value);
  }

 private:
  std::string_view algorithm_;
  std::span<const std::string_view> known_;
  std::map<std::string, double> values_;
};

}  // namespace

GridAlgorithm GridAlgorithm::parse(std::string_view text) {
  const std::string lowered = io::lower_case(text);
  std::string_view rest = lowered;
  const auto take_part = [&rest] {
    const std::string_view part = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return io::trim(part);
  };
  const std::string_view name = take_part();
  const bool is_nearest = name == "invdistnn";
  if (!is_nearest && name != "invdist") {
    throw InputError(
        fmt::format("{} is not an algorithm here: there are invdist and invdistnn", io::quote(name)));
  }
  Options options(name, std::span(option_names).first(is_nearest ? 6 : option_names.size()));
  while (!rest.empty()) {
    if (const std::string_view option = take_part(); !option.empty()) {
      options.add(option);
    }
  }

  const std::optional<double> radius =
      is_nearest ? options.find("radius").value_or(1) : options.find("radius");
  if (is_nearest && *radius <= 0) {
    throw InputError("the radius of invdistnn must be above 0");
  }
  GridAlgorithm parsed{.weighting = {.power = options.find("power").value_or(2),
                                     .smoothing = options.find("smoothing").value_or(0),
                                     .radius1 = radius.value_or(options.find("radius1").value_or(0)),
                                     .radius2 = radius.value_or(options.find("radius2").value_or(0)),
                                     .angle = options.find("angle").value_or(0),
                                     .max_points = options.count("max_points", is_nearest ? 12 : 0),
                                     .min_points = options.count("min_points", 0)},
                       .nodata = options.find("nodata")};
  Weighting& weighting = parsed.weighting;
  weighting.check();
  if (is_nearest && !options.find("radius")) {
    parsed.notes.emplace_back("invdistnn has no radius, and so takes gdal_grid's, which is 1");
  } else if (!is_nearest && weighting.radius1 == 0 && weighting.max_points + weighting.min_points > 0) {
    weighting.max_points = weighting.min_points = 0;
    parsed.notes.emplace_back(
        "without a radius, invdist takes all points, as in gdal_grid: max_points and min_points have no "
        "effect");
  } else if (!is_nearest && weighting.max_points > 0) {
    parsed.notes.emplace_back(
        "max_points takes the nearest, where gdal_grid's invdist takes the first in the file");
  }
  return parsed;
}

void Weighting::check() const {
  // Beyond this, weights at ordinary distances leave the range of doubles.
  constexpr double most_power = 40;
  if (!(power >= 0 && power <= most_power)) {
    throw InputError(fmt::format("power must be from 0 to {}, not {}", most_power, power));
  }
  if (!std::isfinite(smoothing + radius1 + radius2 + angle) || radius1 < 0 || radius2 < 0) {
    throw InputError("smoothing, angle and radii must be finite, and the radii not negative");
  }
  if ((radius1 == 0) != (radius2 == 0)) {
    throw InputError("radius1 and radius2 must both be above 0, or neither");
  }
  if (min_points < 0 || max_points < 0 || (max_points > 0 && min_points > max_points)) {
    throw InputError(
        fmt::format("no cell can have min_points={} with max_points={}", min_points, max_points));
  }
}

}  // namespace headrace::terrain
