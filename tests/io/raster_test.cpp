#include "headrace/io/raster.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "headrace/core/context.hpp"
#include "support/files.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// With -1 for no data.
std::vector<double> values_of(const Raster& raster) {
  std::vector<double> values;
  std::visit([&](const auto& cells) { values.assign(cells.view().begin(), cells.view().end()); },
             raster.cells);
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, -1);
  return values;
}

auto place_of(const RasterLayout& layout) {
  return std::tuple(layout.width, layout.height, layout.west, layout.north, layout.cell_width,
                    layout.cell_height);
}

class RasterTest : public testing::Test {
 protected:
  Raster read(const std::string& name) { return read_raster(context.cpu(), folder / name); }
  Raster parse(const std::string& bytes) {
    return read_raster(context.cpu(), Input::from_memory("in", bytes));
  }

  void write(const std::string& name, const Raster& raster,
             RasterCompression compression = RasterCompression::none) {
    Output output(folder / name);
    std::visit(
        [&](const auto& cells) {
          write_raster(context.cpu(), output, raster.layout, cells.view(), raster.storage,
                       {*raster_format_of(name), compression});
        },
        raster.cells);
    output.commit();
  }

  /// More than a tile each way, with cells that are not square.
  Raster write_sample() {
    std::string text =
        "ncols 37\nnrows 21\nxllcorner 600000\nyllcorner 5000000\ndx 10\ndy 20\nNODATA_value 99\n";
    for (int cell = 0; cell < 37 * 21; ++cell) {
      text += std::to_string(cell * 7 % 101) + ' ';
    }
    folder.write("sample.asc", text);
    return read("sample.asc");
  }

  Context context{{.device = Device::cpu()}};
  test::TemporaryDirectory folder;
};

TEST_F(RasterTest, ReadsAsciiGrids) {
  const Raster raster = parse(
      "NCOLS 3\r\nNROWS 2\r\nXLLCENTER 5\r\nYLLCENTER 15\r\nCELLSIZE 10\r\nNODATA_VALUE -9999\r\n"
      "1 2,5 3 4\r\n-9999.0 0.1\r\n");
  EXPECT_EQ(place_of(raster.layout), std::tuple(3, 2, 0, 30, 10, 10));
  EXPECT_THAT(values_of(raster), ElementsAre(1, 2.5, 3, 4, -1, 0.1));

  const std::string header = "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
  EXPECT_THAT(parse(header + "-9999 -32768").notes, ElementsAre(HasSubstr("2 cells are -9999")));
  EXPECT_THAT(test::error_of([&] { parse(header + "1"); }), HasSubstr("2 by 1 values"));
  EXPECT_THAT(test::error_of([&] { parse(header + "1 2 3"); }), HasSubstr("in:6: there are more"));
  EXPECT_THAT(test::error_of([&] { parse("x,y,z\n"); }), HasSubstr("neither"));
  EXPECT_THAT(test::error_of([&] { parse("ncols 90000\nnrows 90000" + header.substr(15)); }),
              HasSubstr("must have from 1 to"));
}

TEST_F(RasterTest, ReadsWhatGdalWrites) {
  HEADRACE_NEED_ORACLE("gdal_translate");
  const Raster expected = write_sample();
  for (const std::string options : {
           "-ot Byte -co BLOCKYSIZE=4 -co COMPRESS=PACKBITS",
           "-ot Int16 -co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG",
           "-ot UInt32 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co BIGTIFF=YES -co COMPRESS=ZSTD",
           "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -mo AREA_OR_POINT=Point",
           "-ot Float64 -b 1 -b 1 -co ENDIANNESS=BIG -co BIGTIFF=YES",
           "-ot Float32 -of COG",
       }) {
    test::run_oracle(folder, "gdal_translate -q -a_srs EPSG:32632 " + options + " sample.asc made.tif");
    const Raster found = read("made.tif");
    EXPECT_EQ(values_of(found), values_of(expected)) << options;
    EXPECT_EQ(place_of(found.layout), place_of(expected.layout)) << options;
    EXPECT_EQ(found.layout.crs.epsg(), 32632) << options;
  }
}

TEST_F(RasterTest, WritesWhatGdalReads) {
  HEADRACE_NEED_ORACLE("gdal_translate");
  write_sample();
  const auto described = [&](const std::string& name) {
    return test::run_oracle(
        folder, "gdalinfo -checksum " + name + " | grep -E 'Origin|Size|ID.\"EPSG|Checksum|NoData|Scale'");
  };
  for (const std::string options :
       {"-ot Int16 -a_srs EPSG:32632 -a_scale 0.1 -a_offset 100",
        "-ot Float32 -a_srs EPSG:4326 -a_ullr 7 46 8 47 -mo AREA_OR_POINT=Point"}) {
    test::run_oracle(folder, "gdal_translate -q " + options + " sample.asc made.tif");
    for (const auto compression :
         {RasterCompression::none, RasterCompression::deflate, RasterCompression::zstd}) {
      write("ours.tif", read("made.tif"), compression);
      EXPECT_EQ(described("ours.tif"), described("made.tif")) << options;
    }
  }
  write("ours.asc", read("sample.asc"));
  EXPECT_EQ(described("ours.asc"), described("sample.asc"));
}

TEST_F(RasterTest, ReadsOrNamesWhatGdalKeepsElsewhere) {
  HEADRACE_NEED_ORACLE("gdal_translate");
  const Raster expected = write_sample();
  const auto made_with = [&](const std::string& options, const std::string& name) {
    test::run_oracle(folder, "gdal_translate -q " + options + " sample.asc " + name);
    return read(name);
  };
  const Raster vertical = made_with("-a_srs EPSG:32611+5703 -a_scale 0.5 -a_offset 100", "vertical.tif");
  EXPECT_EQ(values_of(vertical)[1], 103.5);
  write("ours.tif", vertical);
  EXPECT_THAT(test::run_oracle(folder, "gdalinfo ours.tif"), HasSubstr("Offset: 100,   Scale:0.5"));

  const Raster plain = made_with("-co PROFILE=BASELINE -co TFW=YES", "plain.tif");
  EXPECT_EQ(place_of(plain.layout), place_of(expected.layout));
  EXPECT_THAT(plain.notes, ElementsAre(HasSubstr("aux.xml is not read")));
  EXPECT_THAT(made_with("-mask 1 --config GDAL_TIFF_INTERNAL_MASK YES", "masked.tif").notes,
              ElementsAre(HasSubstr("mask")));
  EXPECT_THAT(sidecars_for(folder / "plain.tif", RasterFormat::geotiff, {}).notes,
              ElementsAre(HasSubstr("earlier raster")));
}

TEST_F(RasterTest, HonoursScaleAndNan) {
  Raster raster = read_raster(context.cpu(), test::source_path("tests/io/seeds/raster/strips.tif"));
  EXPECT_THAT(values_of(raster), ElementsAre(0.5, 1, 1.5, 2, -1, 3));
  // A nodata value that a cell has cannot serve.
  raster.storage = {.nodata = 2};
  write("nan.tif", raster);
  EXPECT_EQ(values_of(read("nan.tif")), values_of(raster));
  EXPECT_TRUE(std::isnan(read("nan.tif").storage.nodata.value_or(0)));
}

TEST_F(RasterTest, RefusesWhatIsRotatedOrCutOff) {
  write("whole.tif", write_sample());
  const std::string whole = test::read_file(folder / "whole.tif");
  EXPECT_THAT(test::error_of([&] { parse(whole.substr(0, whole.size() / 2)); }), testing::StartsWith("in: "));

  HEADRACE_NEED_ORACLE("gdal_translate");
  test::run_oracle(folder,
                   "gdal_translate -q -of VRT sample.asc a.vrt && sed -i "
                   "'s|<GeoTransform>.*<|<GeoTransform>0,1,0.2,0,0.2,-1<|' "
                   "a.vrt && gdal_translate -q a.vrt turned.tif");
  EXPECT_THAT(test::error_of([&] { read("turned.tif"); }), HasSubstr("rotated"));
}

}  // namespace
}  // namespace headrace::io
