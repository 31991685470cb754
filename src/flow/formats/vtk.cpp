// VTK's XML, with the arrays appended as they are in memory, each after its length.
#include <fmt/format.h>

#include <bit>

#include "headrace/core/error.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/xml.hpp"

namespace headrace::flow {
namespace {

/// Calls `step` with a zero of the type that a quantity has in the file.
template <class Step>
void with_stored_type(const Image& image, const Image::Quantity& quantity, const Step& step) {
  if (std::holds_alternative<View<const std::uint8_t>>(quantity.components[0])) {
    step(std::uint8_t{}, "UInt8");
  } else if (image.in_single || std::holds_alternative<View<const float>>(quantity.components[0])) {
    step(float{}, "Float32");
  } else {
    step(double{}, "Float64");
  }
}

std::int64_t width_of(const Image::Quantity& quantity) {
  return quantity.components.size() == 1 ? 1 : 3;
}

template <class T>
void write_quantity(io::Output& output, const Image& image, const Image::Quantity& quantity) {
  const std::int64_t columns = image.cells[0];
  const std::int64_t rows = std::int64_t{image.cells[1]} * image.cells[2];
  const std::int64_t width = width_of(quantity);
  const std::uint64_t bytes = columns * rows * width * sizeof(T);
  output.write({reinterpret_cast<const char*>(&bytes), sizeof bytes});
  std::vector<T> line(columns * width);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t first = (image.north_first ? rows - 1 - row : row) * columns;
    for (std::size_t component = 0; component < quantity.components.size(); ++component) {
      const auto copy = [&](auto values) {
        if (values.size() != columns * rows) {
          throw InputError(fmt::format("{} has {} values, and the image {} cells", quantity.name,
                                       values.size(), columns * rows));
        }
        for (std::int64_t column = 0; column < columns; ++column) {
          line[column * width + component] = static_cast<T>(values[first + column]);
        }
      };
      std::visit(copy, quantity.components[component]);
    }
    output.write({reinterpret_cast<const char*>(line.data()), line.size() * sizeof(T)});
  }
}

}  // namespace

void write_image(io::Output& output, const Image& image) {
  const std::string extent =
      fmt::format("0 {} 0 {} 0 {}", image.cells[0], image.dimensions > 1 ? image.cells[1] : 0,
                  image.dimensions > 2 ? image.cells[2] : 0);
  output.write(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="{0}Endian" header_type="UInt64">
<ImageData WholeExtent="{1}" Origin="{2}" Spacing="{3}">
<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{4}</DataArray>
</FieldData>
<Piece Extent="{1}">
<CellData>
)",
                           std::endian::native == std::endian::little ? "Little" : "Big", extent,
                           fmt::join(image.origin, " "), fmt::join(image.spacing, " "), image.time));
  const std::int64_t cells = std::int64_t{image.cells[0]} * image.cells[1] * image.cells[2];
  std::uint64_t offset = 0;
  for (const Image::Quantity& quantity : image.quantities) {
    if (quantity.components.empty() || quantity.components.size() > 3) {
      throw InputError(quantity.name + " must have one to three components");
    }
    with_stored_type(image, quantity, [&](auto zero, std::string_view type) {
      output.write(
          fmt::format("<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" "
                      "offset=\"{}\"/>\n",
                      type, io::escape_xml(quantity.name), width_of(quantity), offset));
      offset += sizeof offset + cells * width_of(quantity) * sizeof zero;
    });
  }
  output.write("</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_");
  for (const Image::Quantity& quantity : image.quantities) {
    with_stored_type(image, quantity,
                     [&]<class T>(T, std::string_view) { write_quantity<T>(output, image, quantity); });
  }
  output.write("\n</AppendedData>\n</VTKFile>\n");
}

}  // namespace headrace::flow
