#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flow/case/setting.hpp"
#include "headrace/flow/case.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/keys.hpp"
#include "headrace/io/points.hpp"
#include "io/whole_text.hpp"

namespace headrace::flow {
namespace {

using io::Keys;

class CaseReader {
 public:
  CaseReader(std::string_view text, const std::filesystem::path& path,
             const std::vector<std::string>& settings)
      : keys_(text, path.string(), settings), folder_(path.parent_path()) {}

  Case read() {
    keys_.allow_only("", {"domain.size",
                          "domain.origin",
                          "grid.cells",
                          "fluid.viscosity",
                          "fluid.density",
                          "fluid.acceleration",
                          "initial.velocity",
                          "boundary",
                          "obstacle",
                          "time.end",
                          "time.ramp",
                          "time.cfl",
                          "reference.speed",
                          "reference.length",
                          "reference.area",
                          "output.every",
                          "output.fields_every",
                          "output.average_from",
                          "output.probes",
                          "lbm.collision",
                          "lbm.smagorinsky",
                          "lbm.speed"});
    read_grid();
    case_.viscosity = needed(keys_.number("fluid.viscosity"), "fluid.viscosity");
    case_.end = needed(keys_.number("time.end"), "time.end");
    for (const auto& [key, target] : std::initializer_list<std::pair<const char*, double*>>{
             {"fluid.density", &case_.density},
             {"time.ramp", &case_.ramp},
             {"time.cfl", &case_.cfl},
             {"reference.speed", &case_.reference_speed},
             {"reference.length", &case_.reference_length},
             {"reference.area", &case_.reference_area},
             {"output.every", &case_.output.every},
             {"output.fields_every", &case_.output.fields_every},
             {"lbm.smagorinsky", &case_.lbm.smagorinsky},
             {"lbm.speed", &case_.lbm.speed}}) {
      *target = keys_.number(key).value_or(*target);
    }
    case_.acceleration = vector("fluid.acceleration").value_or(Vector{});
    case_.output.average_from = keys_.number("output.average_from");
    for (const std::vector<double>& point : keys_.lists("output.probes")) {
      case_.output.probes.push_back(to_vector("output.probes", point));
    }
    case_.lbm.collision =
        static_cast<LbmSettings::Collision>(keys_.word("lbm.collision", {"trt", "bgk"}).value_or(0));
    read_start();
    read_boundaries();
    read_obstacles();
    return std::move(case_);
  }

 private:
  template <class T>
  T needed(const std::optional<T>& value, const std::string& key) const {
    if (!value) {
      keys_.fail(key, "is missing");
    }
    return *value;
  }

  Vector to_vector(const std::string& key, const std::vector<double>& numbers) const {
    if (std::ssize(numbers) != case_.dimensions) {
      keys_.fail(key, fmt::format("must have {} numbers, as domain.size has", case_.dimensions));
    }
    Vector result{};
    std::ranges::copy(numbers, result.begin());
    return result;
  }

  std::optional<Vector> vector(const std::string& key) const {
    const std::optional<std::vector<double>> numbers = keys_.numbers(key);
    return numbers ? std::optional(to_vector(key, *numbers)) : std::nullopt;
  }

  /// A setting's file is where the user is, and any other beside the case.
  io::Input open(const std::string& key) {
    const std::filesystem::path name = needed(keys_.text(key), key);
    return io::Input(case_.files.emplace_back(keys_.is_setting(key) ? name : folder_ / name));
  }

  void read_grid() {
    const std::vector<double> size = needed(keys_.numbers("domain.size"), "domain.size");
    if (size.size() != 2 && size.size() != 3) {
      keys_.fail("domain.size", "must have two or three numbers");
    }
    case_.dimensions = static_cast<int>(size.size());
    std::ranges::copy(size, case_.size.begin());
    case_.origin = vector("domain.origin").value_or(Vector{});
    const Vector cells = needed(vector("grid.cells"), "grid.cells");
    for (int axis = 0; axis < case_.dimensions; ++axis) {
      if (cells[axis] != std::floor(cells[axis]) || cells[axis] < 1 || cells[axis] > 1e6) {
        keys_.fail("grid.cells", "must be whole numbers from 1 to 1,000,000");
      }
      case_.cells[axis] = static_cast<int>(cells[axis]);
    }
  }

  void read_start() {
    const std::string key = "initial.velocity";
    if (!keys_.has_text(key)) {
      case_.initial_velocity = vector(key).value_or(Vector{});
      return;
    }
    Array array = read_array(open(key));
    std::vector<std::int64_t> shape{case_.dimensions};
    shape.insert(shape.end(), case_.cells.rend() - case_.dimensions, case_.cells.rend());
    if (array.shape != shape) {
      keys_.fail(key, fmt::format(
                          "has the shape ({}), and needs ({}): the components, and then the axes with x last",
                          fmt::join(array.shape, ", "), fmt::join(shape, ", ")));
    }
    case_.initial_field = array.take<double>();
  }

  void read_boundaries() {
    keys_.allow_only("boundary", {side_names.begin(), side_names.begin() + 2 * case_.dimensions});
    const std::vector<std::string> types{"wall", "slip", "periodic", "inlet", "outlet"};
    for (int side = 0; side < 2 * case_.dimensions; ++side) {
      const std::string table = fmt::format("boundary.{}", side_names[side]);
      keys_.allow_only(table, {"type", "velocity", "profile"});
      Boundary& boundary = case_.boundaries[side / 2][side % 2];
      boundary.type = static_cast<Boundary::Type>(
          keys_.word(keys_.has_table(table) ? table + ".type" : table, types).value_or(0));
      boundary.velocity = boundary.type == Boundary::Type::inlet
                              ? needed(vector(table + ".velocity"), table + ".velocity")
                              : vector(table + ".velocity").value_or(Vector{});
      boundary.parabolic = keys_.word(table + ".profile", {"uniform", "parabolic"}) == 1;
    }
  }

  void read_obstacles() {
    std::vector<std::string> numbers;
    while (keys_.has_table(fmt::format("obstacle.{}", numbers.size() + 1))) {
      numbers.push_back(std::to_string(numbers.size() + 1));
      case_.obstacles.push_back(read_obstacle("obstacle." + numbers.back(), numbers.back()));
    }
    if (numbers.empty() && keys_.has_table("obstacle")) {
      keys_.fail("obstacle", "is a list: begin each with [[obstacle]], and number them from 1 in settings");
    }
    keys_.allow_only("obstacle", numbers);
  }

  Obstacle read_obstacle(const std::string& table, const std::string& number) {
    using enum Obstacle::Shape;
    const std::string start = table + ".";
    const int word = needed(
        keys_.word(start + "shape", {"sphere", "cylinder", "box", "stl", "mask", "circle"}), start + "shape");
    Obstacle obstacle{keys_.text(start + "name").value_or("obstacle" + number),
                      static_cast<Obstacle::Shape>(word % 5)};
    if (obstacle.shape == sphere || obstacle.shape == cylinder) {
      keys_.allow_only(table,
                       {"name", "shape", "center", "radius", obstacle.shape == cylinder ? "axis" : "radius"});
      obstacle.center = needed(vector(start + "center"), start + "center");
      obstacle.radius = needed(keys_.number(start + "radius"), start + "radius");
      obstacle.axis = keys_.word(start + "axis", {"x", "y", "z"}).value_or(2);
    } else if (obstacle.shape == box) {
      keys_.allow_only(table, {"name", "shape", "min", "max"});
      obstacle.min = needed(vector(start + "min"), start + "min");
      obstacle.max = needed(vector(start + "max"), start + "max");
    } else if (obstacle.shape == mesh) {
      keys_.allow_only(table, {"name", "shape", "file", "scale", "offset"});
      read_mesh(start, obstacle);
    } else {
      keys_.allow_only(table, {"name", "shape", "file"});
      read_mask(start + "file", obstacle);
    }
    return obstacle;
  }

  void read_mesh(const std::string& start, Obstacle& obstacle) {
    io::PointCloud corners;
    io::read_points(open(start + "file"), {.dimension = 3}, corners);
    const double scale = keys_.number(start + "scale").value_or(1);
    const std::vector<double> offset = keys_.numbers(start + "offset").value_or(std::vector<double>(3));
    if (offset.size() != 3 && std::ssize(offset) != case_.dimensions) {
      keys_.fail(start + "offset", "must have three numbers");
    }
    obstacle.triangles = std::move(corners.coordinates);
    for (std::size_t place = 0; place < obstacle.triangles.size(); ++place) {
      obstacle.triangles[place] =
          obstacle.triangles[place] * scale + (place % 3 < offset.size() ? offset[place % 3] : 0);
    }
  }

  void read_mask(const std::string& key, Obstacle& obstacle) {
    Array array = read_array(open(key));
    if (std::ssize(array.shape) != case_.dimensions || std::ranges::min(array.shape) < 1 ||
        std::ranges::max(array.shape) > 1'000'000) {
      keys_.fail(key, fmt::format("has the shape ({}), and needs {} axes, with x last",
                                  fmt::join(array.shape, ", "), case_.dimensions));
    }
    std::copy(array.shape.rbegin(), array.shape.rend(), obstacle.mask_cells.begin());
    for (const float value : array.take<float>()) {
      obstacle.mask.push_back(value != 0 ? 1 : 0);
    }
  }

  Keys keys_;
  std::filesystem::path folder_;
  Case case_;
};

}  // namespace

Case parse_case(std::string_view text, const std::filesystem::path& path,
                const std::vector<std::string>& settings) {
  Case read = CaseReader(text, path, settings).read();
  try {
    check(read);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  return read;
}

Case read_case(const std::filesystem::path& path, const std::vector<std::string>& settings) {
  Case read = parse_case(io::whole_text(io::Input(path)), path, settings);
  read.files.push_back(path);
  return read;
}

}  // namespace headrace::flow
