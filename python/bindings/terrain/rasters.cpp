#include "terrain/rasters.hpp"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "frame/keywords.hpp"
#include "frame/points.hpp"
#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/terrain/map.hpp"

namespace headrace::python {
namespace {

io::RasterStorage storage_of(const nb::dict& place) {
  const Keywords values(place);
  return {static_cast<io::NumberType>(values.integer("type", 0, static_cast<int>(io::NumberType::float64))),
          values.number_if_given("nodata"), values.number("scale"), values.number("offset")};
}

nb::tuple read_raster(Session& session, const nb::bytes& name) {
  const std::filesystem::path path = text_of(name);
  io::Raster raster;
  session.run(Session::unknown_seconds,
              [&](Context& context) { raster = io::read_raster(context.cpu(), path); });
  const auto adopt = [&](auto& cells) {
    auto* const data = cells.view().data();
    return to_array(
        std::move(cells), data,
        {static_cast<std::size_t>(raster.layout.height), static_cast<std::size_t>(raster.layout.width)});
  };
  return nb::make_tuple(std::visit(adopt, raster.cells), to_place(raster.layout, raster.storage),
                        to_list(raster.notes));
}

io::RasterEncoding encoding_of(const Keywords& keywords) {
  using enum io::RasterFormat;
  using enum io::RasterCompression;
  const std::optional<io::RasterFormat> format =
      keywords.has("format")
          ? keywords.choice<io::RasterFormat>("format", {{"geotiff", geotiff}, {"ascii", ascii}})
          : io::raster_format_of(keywords.path("path"));
  if (!format) {
    throw InputError(
        fmt::format("the extension of {} names no format of a raster: use .tif or .asc, or give format",
                    keywords.path("path")));
  }
  const auto compression = keywords.choice<io::RasterCompression>(
      "compress", {{"none", none}, {"deflate", deflate}, {"zstd", zstd}});
  if (format == ascii && compression != none) {
    throw InputError("compress is for a GeoTIFF; a name that ends in .asc.gz compresses an ASCII grid");
  }
  return {*format, compression};
}

/// Returns the warnings.
nb::list write_raster(Session& session, const Array& cells, const nb::dict& place, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const io::RasterEncoding encoding = encoding_of(keywords);
  const io::RasterLayout layout = layout_of(place, cells);
  const io::RasterStorage storage = storage_of(place);
  const std::string path = keywords.path("path");
  const io::Sidecars sidecars = io::sidecars_for(path, encoding.format, layout.crs);
  session.run(Session::unknown_seconds, [&](Context& context) {
    io::Output output(path, {.cancellation = context.options().cancellation});
    const auto write = [&]<class T>(T) {
      HostArray on_host(context, cells.view<T>(), cells.memory());
      io::write_raster(context.cpu(), output, layout, on_host.fetched(), storage, encoding);
    };
    if (cells.holds<std::uint8_t>()) {
      write(std::uint8_t{});
    } else if (cells.holds<std::int32_t>()) {
      write(std::int32_t{});
    } else {
      with_real_type(cells, write);
    }
    if (sidecars.prj) {
      io::Output beside(*sidecars.prj);
      beside.write(layout.crs.wkt);
      beside.commit();
    }
    output.commit();
  });
  return to_list(sidecars.notes);
}

nb::bytes draw_map(Session& session, const Array& relief, const Array& values, const nb::dict& place,
                   nb::dict arguments) {
  using enum terrain::MapTheme;
  const Keywords keywords(std::move(arguments));
  terrain::Map map{.layout = layout_of(place, values),
                   .theme = keywords.choice<terrain::MapTheme>(
                       "theme", {{"surface", surface}, {"raise", terrain::MapTheme::raise}, {"flow", flow}}),
                   .title = keywords.text("title"),
                   .legend = keywords.text("legend")};
  const io::ImageFormat format = io::image_format_of(keywords.path("path"));
  std::string image;
  session.run(Session::unknown_seconds, [&](Context& context) {
    with_real_type(relief, [&]<class Height>(Height) {
      with_real_type(values, [&]<class Value>(Value) {
        HostArray heights(context, relief.view<Height>(), relief.memory());
        HostArray shown(context, values.view<Value>(), values.memory());
        map.relief = heights.fetched();
        map.values = shown.fetched();
        image = render(terrain::draw_map(context.cpu(), map), format);
      });
    });
  });
  return nb::bytes(image.data(), image.size());
}

nb::dict crs_named(const nb::str& code, const nb::dict& place, const Array& cells) {
  return to_dict(io::Crs::from_epsg(code.c_str(), layout_of(place, cells).may_be_degrees()));
}

}  // namespace

void bind_rasters(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("read_raster", read_raster, "session"_a, "path"_a);
  module.def("write_raster", write_raster, "session"_a, "cells"_a, "place"_a, "keywords"_a);
  module.def("draw_map", draw_map, "session"_a, "relief"_a, "values"_a, "place"_a, "keywords"_a);
  module.def("crs_named", crs_named, "code"_a, "place"_a, "cells"_a);
}

}  // namespace headrace::python
