#include "frame/points.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>
#include <vector>

#include "frame/keywords.hpp"
#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/io/points.hpp"

namespace headrace::python {
namespace {

io::PointOptions options_of(const Keywords& keywords) {
  const auto column = [&](const char* name) {
    if (!keywords.has(name)) {
      return std::string();
    }
    return keywords.is_text(name) ? keywords.text(name) : std::to_string(keywords.count(name, 1));
  };
  io::PointOptions options{
      .dimension = keywords.has("dim") ? static_cast<int>(keywords.integer("dim", 2, 3)) : 0,
      .columns = {column("x"), column("y"), column("z")},
      .skip_empty = keywords.flag("skip_empty"),
      .returns = keywords.choice<io::Returns>("returns", {{"all", io::Returns::all},
                                                          {"first", io::Returns::first},
                                                          {"last", io::Returns::last},
                                                          {"single", io::Returns::single}})};
  for (const double number : keywords.numbers("classes")) {
    if (!(number >= 0 && number <= UINT8_MAX) || number != std::floor(number)) {
      throw InputError("classes must be whole numbers from 0 to 255");
    }
    options.classes.push_back(static_cast<int>(number));
  }
  return options;
}

nb::tuple read_points(Session& session, const nb::list& names, nb::dict keywords) {
  const io::PointOptions options = options_of(Keywords(std::move(keywords)));
  std::vector<std::filesystem::path> paths;
  for (const nb::handle name : names) {
    paths.emplace_back(text_of(name));
  }
  io::PointCloud cloud;
  session.run(Session::unknown_seconds, [&](Context& context) {
    cloud = io::read_points(paths, options, context.options().cancellation);
  });
  return nb::make_tuple(to_array(std::move(cloud.coordinates), cloud.dimension), to_dict(cloud.crs),
                        cloud.skipped, to_list(cloud.notes));
}

template <class Sequence>
nb::bytes to_bytes(const Sequence& values) {
  return nb::bytes(values.data(), values.size() * sizeof(typename Sequence::value_type));
}

template <class Sequence>
void from_bytes(nb::handle bytes, Sequence& values) {
  const std::string_view text = text_of(bytes);
  values.resize(text.size() / sizeof(typename Sequence::value_type));
  std::copy_n(text.begin(), values.size() * sizeof(typename Sequence::value_type),
              reinterpret_cast<char*>(values.data()));
}

}  // namespace

Points points_of(const Array& array) {
  return {array.view<double>(), static_cast<int>(std::min<std::int64_t>(array.extent(1), INT32_MAX)),
          array.memory()};
}

nb::dict to_dict(const io::Crs& crs) {
  nb::dict parts;
  parts["keys"] = to_bytes(crs.keys);
  parts["numbers"] = to_bytes(crs.numbers);
  parts["text"] = to_bytes(crs.text);
  parts["wkt"] = to_bytes(crs.wkt);
  parts["epsg"] = crs.epsg();
  parts["is_known"] = crs.is_known();
  return parts;
}

io::Crs crs_of(nb::handle given) {
  io::Crs crs;
  if (!given.is_none()) {
    from_bytes(nb::object(given["keys"]), crs.keys);
    from_bytes(nb::object(given["numbers"]), crs.numbers);
    from_bytes(nb::object(given["text"]), crs.text);
    from_bytes(nb::object(given["wkt"]), crs.wkt);
  }
  return crs;
}

void bind_points(nb::module_& native) {
  native.def("read_points", read_points, nb::arg("session"), nb::arg("paths"), nb::arg("keywords"));
}

}  // namespace headrace::python
