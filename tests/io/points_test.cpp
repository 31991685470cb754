#include "headrace/io/points.hpp"

#include <gmock/gmock.h>

#include <string>
#include <tuple>
#include <utility>

#include "support/files.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

PointCloud points_in(const std::string& bytes, const PointOptions& options = {}) {
  PointCloud cloud;
  read_points(Input::from_memory("in", bytes), options, cloud);
  return cloud;
}

std::string seed(const std::string& name) {
  return test::read_file(test::source_path("tests/io/seeds/points/" + name));
}

TEST(Points, ReadsTextAsPeopleSaveIt) {
  for (const char* text : {
           "1.5 2 3\n4 5 6",
           "\xEF\xBB\xBFx,y,z\r\n1.5,2,3\r\n\r\n4,5,6\r\n",
           "Site 4\n\nid;Z (m);Northing;Easting\na;3;2;1,5\nb;6;5;4\n",
           "# scan\n1.5\t2\t3\t255\t0\t0\n4\t5\t6\t0\t0\t0\n",
           ",\"x\",\"y\",\"z\"\n0,\"1.5\",2,3\n1,4,5,+6e0\n",
           "1,5 2,0 3,0\n4,0 5,0 6,0\n",
           "id,Y_m,X_m,Elev.\n7,2,1.5,3\n8,5,4,6\n",
           "3 2\n1.5 2 3 4 5 6\n",
           "3 rbox 2 D3\n2\n1.5 2 3\n4 5 6\n",
           "COFF\n# colours\n2 0 0\n1.5 2 3 1 1 1 1\n4 5 6 1 1 1 1\n",
           "mtllib a.mtl\nv 1.5 2 3\nvn 0 0 1\nv 4 5 6 1\n",
           ("ply\r\nformat ascii 1.0\r\nelement vertex 2\r\nproperty float z\r\nproperty float x\r\nproperty "
            "float "
            "y\r\nend_header\r\n3 1.5 2\r\n6 4 5\r\n"),
       }) {
    EXPECT_THAT(points_in(text).coordinates, ElementsAre(1.5, 2, 3, 4, 5, 6)) << text;
    EXPECT_THAT(points_in(text, {.dimension = 2}).coordinates, ElementsAre(1.5, 2, 4, 5)) << text;
  }
}

TEST(Points, SaysWhatItGuesses) {
  const PointCloud counted = points_in("2 2\n0 1\n1 0\n");
  EXPECT_THAT(counted.coordinates, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(counted.notes, ElementsAre(HasSubstr("Qhull's header")));
  EXPECT_THAT(points_in("2 3\n0 1\n1 0\n").coordinates, ElementsAre(2, 3, 0, 1, 1, 0));
  EXPECT_THAT(points_in("a,b,c\n1,2,3\n").notes, ElementsAre(HasSubstr("'a' and 'b' are taken")));
  EXPECT_THAT(points_in("1,7,8,9\n2,7,5,9\n3,6,8,9\n5,1,2,3\n").notes,
              ElementsAre(HasSubstr("points' numbers")));
}

TEST(Crs, TellsItsCodeAndItsUnit) {
  const Crs compound{
      .wkt = R"(COMPD_CS["a",PROJCS["b",GEOGCS["c",AUTHORITY["EPSG","4269"]],AUTHORITY["EPSG","2903"]],)"
             R"(VERT_CS["d",AUTHORITY["EPSG","5703"]]])"};
  EXPECT_EQ(std::tuple(compound.epsg(), compound.is_in_degrees()), std::tuple(2903, false));
  EXPECT_EQ(Crs{.wkt = R"(PROJCS["b",GEOGCS["c",AUTHORITY["EPSG","4269"]]])"}.epsg(), 0);
  EXPECT_TRUE(Crs{.wkt = "Projection    GEOGRAPHIC\nUnits DD"}.is_in_degrees());
  EXPECT_TRUE(Crs::from_epsg("EPSG:7683", true).is_in_degrees());
  EXPECT_FALSE(Crs::from_epsg("EPSG:4647", false).is_in_degrees());
}

TEST(Points, ReadsBinaryFormats) {
  EXPECT_THAT(points_in(seed("binary.ply")).coordinates, ElementsAre(1, 2, 3));
  EXPECT_THAT(points_in(seed("array.npy")).coordinates, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(points_in(seed("binary.stl")).coordinates, points_in(seed("text.stl")).coordinates);
}

TEST(Points, ChoosesAmongLidarPoints) {
  const std::string file = seed("lidar.las");
  const PointCloud ground = points_in(file, {.classes = {2}});
  EXPECT_THAT(ground.coordinates, ElementsAre(1001, 2002, 3, 1002, 2004, 6));
  EXPECT_EQ(std::tuple(ground.filtered, ground.crs.epsg()), std::tuple(1, 32632));
  const auto intensities = [&](Returns returns) {
    return points_in(file, {.dimension = 2, .columns = {"intensity", "y", ""}, .returns = returns})
        .coordinates;
  };
  EXPECT_THAT(intensities(Returns::first), ElementsAre(100, 2000, 102, 2004));
  EXPECT_THAT(intensities(Returns::last), ElementsAre(101, 2002, 102, 2004));
  EXPECT_THAT(intensities(Returns::single), ElementsAre(102, 2004));
}

TEST(Points, SkipsEmptyValuesOnlyIfAsked) {
  const std::string table = "x,y,zinc,om\n1,2,3,4\n5,6,7,\n8,9,10,NA\n";
  const PointCloud cloud = points_in(table, {.columns = {"", "", "OM"}, .skip_empty = true});
  EXPECT_THAT(cloud.coordinates, ElementsAre(1, 2, 4));
  EXPECT_EQ(cloud.skipped, 2);
  EXPECT_THAT(test::error_of([&] { points_in(table, {.columns = {"", "", "4"}}); }),
              HasSubstr("in:3: z is NaN or empty"));
  EXPECT_THAT(test::error_of([&] { points_in(table, {.columns = {"", "", "lead"}}); }),
              HasSubstr("'x', 'y', 'zinc', 'om'"));
}

TEST(Points, NamesTheLineOfAFault) {
  for (const auto& [text, words] : {std::pair("1 2 3\n4 nan 6\n", "in:2: y is NaN"),
                                    {"v 1 2 3\nv 1 2 inf\n", "in:2: z is infinite"},
                                    {"1,2,3\n4,5,6\n7,8\n", "in:3: the row has 2 fields"},
                                    {"1 2 3\n4 5 6\n7 8 9z\n", "in:3: '9z'"},
                                    {"ncols 2\nnrows 1\n", "a raster"},
                                    {"4\n1\n1 2 3 4\n", "4 dimensions"}}) {
    EXPECT_THAT(test::error_of([given = text] { points_in(given); }), HasSubstr(words));
  }
}

TEST(Points, RefusesFilesThatAreCutOff) {
  for (const char* name : {"binary.ply", "text.ply", "array.npy", "binary.stl", "text.stl", "lidar.las",
                           "mesh.off", "qhull.txt"}) {
    const std::string whole = seed(name);
    EXPECT_THAT(test::error_of([&] { points_in(whole.substr(0, whole.size() - 5)); }),
                testing::StartsWith("in:"))
        << name;
  }
}

}  // namespace
}  // namespace headrace::io
