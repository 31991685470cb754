#include <gmock/gmock.h>

#include <string>

#include "cli/json.hpp"
#include "cli/shell.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

constexpr std::string_view header =
    "ncols 4\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value -9999\n";

class TerrainCommands : public ShellTest {
 protected:
  TerrainCommands() { write("dem.asc", std::string(header) + "9 9 9 9\n9 1 5 4\n9 9 9 -9999\n"); }

  void copy_example(const std::string& name) {
    write(name, read_file(source_path("examples/terrain/" + name)));
  }
};

TEST_F(TerrainCommands, FillKeepsTheGridAndItsReferenceSystem) {
  write("dem.prj", R"(PROJCS["made up"])");
  const Json figures(output_of("headrace terrain fill dem.asc -o out.asc --json"));
  EXPECT_EQ(figures["cells_raised"] + ' ' + figures["total_raise"], "1 4.0");
  EXPECT_EQ(read("out.asc"), std::string(header) + "9 9 9 9\n9 5 5 4\n9 9 9 -9999\n");
  EXPECT_EQ(read("out.prj"), read("dem.prj"));
  EXPECT_EQ(output_of("headrace terrain fill dem.asc --format geotiff | headrace terrain fill --quiet -"),
            read("out.asc"));
}

TEST_F(TerrainCommands, AccumulateWritesFurtherRastersBesideItsResult) {
  const Json figures(
      output_of("headrace terrain accumulate dem.asc --method d8 --units area --directions taudem --streams "
                "600 --basins -o f.asc --json"));
  EXPECT_EQ(figures["max"] + ' ' + figures["outflow"], "1100.0 1100.0");
  EXPECT_THAT(files(), ElementsAre("dem.asc", "f.asc", "f.basins.asc", "f.directions.asc", "f.streams.asc"));
  EXPECT_THAT(read("f.asc"), EndsWith("100 600 900 1100\n100 100 100 -9999\n"));
  EXPECT_THAT(read("f.directions.asc"), EndsWith("255\n8 7 7 7\n1 1 1 0\n2 3 3 255\n"));
  EXPECT_THAT(read("f.streams.asc"), EndsWith("0 0 0 0\n0 1 1 1\n0 0 0 255\n"));
  EXPECT_THAT(read("f.basins.asc"), EndsWith("1 1 1 1\n1 1 1 0\n"));

  EXPECT_EQ(Json(output_of("headrace terrain accumulate dem.asc --weights dem.asc --json"))["outflow"],
            "82.0");
  EXPECT_THAT(run("headrace terrain accumulate dem.asc --no-fill").errors,
              HasSubstr("water ends in 1 cells"));
}

TEST_F(TerrainCommands, GridAgreesWithGdalOnItsOwnFlags) {
  HEADRACE_NEED_ORACLE("gdal_grid");
  copy_example("survey.csv");
  write(
      "survey.vrt",
      R"(<OGRVRTDataSource><OGRVRTLayer name="survey"><SrcDataSource>survey.csv</SrcDataSource>)"
      R"(<GeometryField encoding="PointFromColumns" x="x" y="y" z="elevation"/></OGRVRTLayer></OGRVRTDataSource>)");
  const auto as_text = [&](const std::string& name) {
    return output_of("gdal_translate -q -of XYZ -co DECIMAL_PRECISION=3 " + name +
                     " /vsistdout/ | sort; gdalsrsinfo -o epsg " + name);
  };
  for (const std::string flags :
       {"-a invdist:power=1.5 -tye 5165000 5165750",
        "-a invdist:radius1=90:radius2=40:angle=-30:min_points=2:nodata=-1 -tye 5165750 5165000",
        "-a invdistnn:radius=99:max_points=5:smoothing=20:nodata=-1 -tye 5165750 5165000"}) {
    const std::string common =
        flags +
        " -txe 612000 613000 -ot Float64 -of GTiff -zfield elevation -outsize 20 15 -a_srs EPSG:32632 ";
    output_of("headrace terrain grid survey.csv -o ours.tif " + common);
    output_of("gdal_grid survey.vrt theirs.tif -q --config GDAL_USE_AVX NO --config GDAL_USE_SSE NO " +
              common);
    EXPECT_EQ(as_text("ours.tif"), as_text("theirs.tif")) << flags;
  }
}

TEST_F(TerrainCommands, GridCountsWhatItSkips) {
  write("points.csv", "x,y,a,b\n-5,5,0,10\n15,5,0,20\n1,1,0,\n");
  const Finished finished =
      run("headrace terrain grid points.csv --z b --txe -10 20 --tye 0 10 --resolution 10 --json");
  const Json figures(finished.output);
  EXPECT_EQ(figures["skipped"] + ' ' + figures["min"] + ' ' + figures["mean"] + ' ' + figures["max"],
            "1 10.0 15.0 20.0");
  EXPECT_THAT(finished.errors, HasSubstr("empty value"));
}

TEST_F(TerrainCommands, DrawMaps) {
  copy_example("survey.csv");
  write("one.asc", "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value 0\n0\n");
  for (const auto& [command, legend] : {std::pair("fill dem.asc", "depth of fill"),
                                        {"accumulate dem.asc", "accumulation (cells)"},
                                        {"accumulate one.asc", "accumulation (cells)"},
                                        {"grid survey.csv --z elevation", ">elevation<"}}) {
    EXPECT_EQ(output_of(std::string("headrace terrain ") + command + " --plot map.svg"), "");
    EXPECT_THAT(read("map.svg"), testing::AllOf(HasSubstr("<image"), HasSubstr(legend)));
  }
}

TEST_F(TerrainCommands, LeaveNothingAfterAnError) {
  copy_example("valley.asc");
  EXPECT_TRUE(fails_with(run("headrace terrain accumulate dem.asc --weights valley.asc --basins -o f.tif"), 2,
                         "must have 4 by 3"));
  EXPECT_TRUE(fails_with(run("headrace terrain accumulate dem.asc --basins"), 2, "--output"));
  EXPECT_TRUE(fails_with(run("headrace terrain fill dem.asc -o dem.asc"), 2, "input"));
  EXPECT_TRUE(fails_with(run("headrace terrain fill dem.asc -o out.png"), 2, ".tif or .asc"));
  EXPECT_TRUE(fails_with(run("headrace terrain fill dem.asc --crs UTM"), 2, "EPSG"));
  EXPECT_TRUE(
      fails_with(run("headrace terrain fill valley.asc --max-memory 1K -o out.tif"), 3, "memory limit"));
  EXPECT_THAT(files(), ElementsAre("dem.asc", "valley.asc"));
}

TEST_F(TerrainCommands, WriteTheSameOnAGpu) {
  HEADRACE_NEED_GPU();
  copy_example("valley.asc");
  for (const std::string command :
       {"headrace terrain fill valley.asc", "headrace terrain accumulate valley.asc"}) {
    EXPECT_EQ(output_of(command + " --device gpu"), output_of(command + " --device cpu"));
  }
}

}  // namespace
}  // namespace headrace::test
