#include "frame/places.hpp"

#include "frame/keywords.hpp"
#include "frame/points.hpp"

namespace headrace::python {

nb::dict to_place(const io::RasterLayout& layout, const io::RasterStorage& storage) {
  nb::dict place;
  place["west"] = layout.west;
  place["north"] = layout.north;
  place["cell_width"] = layout.cell_width;
  place["cell_height"] = layout.cell_height;
  place["is_placed"] = layout.is_placed;
  place["south_first"] = layout.south_first;
  place["crs"] = to_dict(layout.crs);
  place["type"] = static_cast<int>(storage.type);
  place["nodata"] = storage.nodata ? nb::cast(*storage.nodata) : nb::none();
  place["scale"] = storage.scale;
  place["offset"] = storage.offset;
  return place;
}

io::RasterLayout layout_of(const nb::dict& place, const Array& cells) {
  const Keywords values(place);
  return {.width = cells.extent(1),
          .height = cells.extent(0),
          .west = values.number("west"),
          .north = values.number("north"),
          .cell_width = values.number("cell_width"),
          .cell_height = values.number("cell_height"),
          .is_placed = values.flag("is_placed"),
          .south_first = values.flag("south_first"),
          .crs = crs_of(nb::object(place["crs"]))};
}

}  // namespace headrace::python
