#include <gmock/gmock.h>

#include <string>

#include "cli/json.hpp"
#include "cli/shell.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;

class HullCommand : public ShellTest {
 protected:
  HullCommand() { write("in.xyz", read_file(source_path("examples/geometry/bracket.xyz"))); }
};

TEST_F(HullCommand, GivesItsFigures) {
  const Json solid(output_of("headrace geometry hull in.xyz --check --json"));
  EXPECT_EQ(solid["vertices"] + ' ' + solid["facets"] + ' ' + solid["volume"], "10 16 18000.0");
  EXPECT_GT(solid.number("discarded"), 0);
  EXPECT_EQ(Json(output_of("headrace geometry hull in.xyz --no-filter --json"))["discarded"], "0");
  EXPECT_EQ(Json(output_of("headrace geometry hull in.xyz --merge-coplanar --json"))["facets"], "7");
  const Json outline(output_of("headrace geometry hull in.xyz --dim 2 --json"));
  EXPECT_EQ(outline["facets"] + ' ' + outline["area"] + ' ' + outline["perimeter"], "4 800.0 120.0");
  EXPECT_EQ(Json(output_of("echo 0 0 -30 | headrace geometry hull in.xyz - --json"))["volume"], "26000.0");
}

TEST_F(HullCommand, ReadsBackWhatItWrites) {
  for (const std::string name : {"hull.ply", "hull.STL", "hull.obj.gz", "hull.off"}) {
    for (const std::string flags : {"", " --merge-coplanar"}) {
      output_of(("headrace geometry hull in.xyz -o " + name).append(flags));
      EXPECT_EQ(Json(output_of("headrace geometry hull --json " + name))["volume"], "18000.0") << name;
    }
  }
  write("flat.txt", "0 0\n1 1\n4 0\n0 3\n");
  EXPECT_EQ(output_of("headrace geometry hull flat.txt --format indices"), "0\n2\n3\n");
  EXPECT_EQ(output_of("headrace geometry hull flat.txt --format planes"),
            "0 -1 0\n0.6 0.8 -2.4000000000000004\n-1 0 0\n");
  EXPECT_EQ(output_of("headrace geometry hull flat.txt --format wkt"), "POLYGON ((0 0, 4 0, 0 3, 0 0))\n");
}

TEST_F(HullCommand, WritesGeoJsonThatGdalReads) {
  HEADRACE_NEED_ORACLE("ogrinfo");
  EXPECT_THAT(output_of("headrace geometry hull in.xyz -o a.geojson && ogrinfo -al a.geojson"),
              HasSubstr("POLYGON ((0 0,40 0,40 20,0 20,0 0))"));
  write("in.las", read_file(source_path("tests/io/seeds/points/lidar.las")));
  EXPECT_THAT(output_of("headrace geometry hull --quiet in.las -o b.geojson && ogrinfo -al b.geojson"),
              testing::AllOf(HasSubstr("UTM zone 32N"), HasSubstr("LINESTRING (1000 2000,1002 2004)")));
}

TEST_F(HullCommand, SaysWhatIsFlatOrWrong) {
  EXPECT_THAT(run("grep ' 0$' in.xyz | headrace geometry hull - --check").errors, HasSubstr("flat"));
  EXPECT_TRUE(
      fails_with(run("(cat in.xyz; echo 1 nan 2) | headrace geometry hull -"), 2, "input:44: y is NaN"));
  EXPECT_TRUE(fails_with(run("headrace geometry hull in.xyz -o hull.dxf"), 2, "give --format"));
  EXPECT_TRUE(fails_with(run("headrace geometry hull in.xyz --dim 3 --format wkt"), 2, "two dimensions"));
  EXPECT_TRUE(fails_with(run("headrace geometry hull in.xyz --class 2"), 2, "only LAS"));
  HEADRACE_NEED_DATA(data_path("geometry"));
  EXPECT_TRUE(fails_with(run("headrace geometry hull " + data_path("geometry/simple.laz").string()), 2,
                         "Convert it to LAS"));
}

TEST_F(HullCommand, WritesTheSameOnAGpu) {
  HEADRACE_NEED_GPU();
  EXPECT_EQ(output_of("headrace geometry hull in.xyz --device gpu"),
            output_of("headrace geometry hull in.xyz --device cpu"));
}

}  // namespace
}  // namespace headrace::test
