// What is made of a hull: its check, its faces and its planes. Also the hulls of the reference data.
#include "headrace/geometry/mesh.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "geometry/clouds.hpp"
#include "headrace/io/points.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::geometry {
namespace {

using testing::HasSubstr;
using testing::Optional;
using Coordinates = std::vector<double>;

void expect_closed(const Mesh& mesh) {
  std::map<std::pair<int, int>, int> balance;
  for (std::int64_t index = 0; index < mesh.faces(); ++index) {
    const View<const std::int32_t> face = mesh.face(index);
    ASSERT_GE(face.size(), 3);
    for (std::int64_t corner = 0; corner < face.size(); ++corner) {
      const int from = face[corner];
      const int to = face[(corner + 1) % face.size()];
      balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  EXPECT_THAT(balance, testing::Each(testing::Pair(testing::_, 0)));
  EXPECT_EQ(std::ssize(mesh.vertices) - std::ssize(mesh.corners) / 2 + mesh.faces(), 2);
}

struct Known {
  const char* file;
  std::size_t points, vertices, qhull_vertices;
  double volume, area;
  std::size_t corners, qhull_corners;
  double outline_area, perimeter;
};

constexpr auto known_hulls = std::to_array<Known>({
    {"featuretype.STL", 10428, 54, 14, 14.921875, 40.0108438752051, 4, 4, 12.5, 15},
    {"angle_block.STL", 2112, 20, 14, 1.38311619714565, 7.58180654523107, 8, 6, 1.31679523641769,
     4.54134885719851},
    {"plate_holes.STL", 3756, 224, 224, 770585.480501244, 132366.796552393, 28, 28, 61358.4778454266,
     971.937513212503},
    {"octagonal_pocket.ply", 1658, 46, 41, 0.000381323727335616, 0.0588621745022376, 24, 22,
     0.0240203918039166, 0.681662444351724},
    {"multibody.stl", 96, 17, 17, 0.0455533115352881, 1.01614917120339, 9, 9, 0.353743631246438,
     2.81157019799442},
    {"two_objects_mixed_case_names.stl", 72, 8, 8, 6, 26, 4, 4, 6, 14},
    {"fuze.obj", 502, 222, 222, 0.000671729818524658, 0.0468752659157327, 50, 50, 0.004162850209,
     0.229132306643665},
    {"points_agisoft.xyz", 100, 16, 16, 1602.7947606068, 1038.74356325543, 7, 7, 388.835999884831,
     92.3209803441171},
    {"couplingdown.off.gz", 1841, 303, 303, 0.280774176204376, 2.61245627568771, 64, 64, 0.7841367538201,
     3.14033041854334},
    {"bunny.off.gz", 3485, 337, 337, 0.00124941481768584, 0.0631044083897164, 35, 35, 0.0178080498232865,
     0.507193170574515},
    {"decimated-knight.off", 502, 49, 49, 0.068169299480206, 1.02967721875845, 20, 20, 0.375895062233786,
     2.34940253518884},
    {"simple.las", 1065, 56, 56, 1686971350.32119, 29819066.8637632, 14, 14, 14685174.7707002,
     15145.4734979789},
    {"extrabytes.las", 1065, 56, 56, 1686971350.32119, 29819066.8637632, 14, 14, 14685174.7707002,
     15145.4734979789},
    {"1_4_w_evlr.las", 1000, 58, 58, 4365.34813016336, 6119.73780877851, 19, 19, 2140.74319385572,
     1008.35294107757},
    {"simple1_3.las", 999, 154, 154, 13.1565152856051, 821.390117277679, 20, 20, 66.38007496265,
     1018.45151986925},
});

using ReferenceHulls = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(ReferenceHulls);

TEST_P(ReferenceHulls, AreExactAndMergeAsQhullsDo) {
  HEADRACE_NEED_DATA(test::data_path("geometry"));
  for (const Known& known : known_hulls) {
    if (emulated() && known.vertices > 50) {
      continue;
    }
    SCOPED_TRACE(known.file);
    for (const int dimension : {3, 2}) {
      const io::PointCloud cloud =
          io::read_points({test::data_path("geometry") / known.file}, {.dimension = dimension});
      const Hull found = hull(context(), cloud.points());
      const Mesh merged = merge_coplanar(context().cpu(), found);
      const bool solid = dimension == 3;
      EXPECT_EQ(cloud.points().size(), known.points);
      EXPECT_EQ(found.vertices.size(), solid ? known.vertices : known.corners);
      EXPECT_EQ(merged.vertices.size(), solid ? known.qhull_vertices : known.qhull_corners);
      EXPECT_NEAR(solid ? found.volume / known.volume : found.perimeter / known.perimeter, 1, 2e-14);
      EXPECT_NEAR(found.area / (solid ? known.area : known.outline_area), 1, 2e-14);
      EXPECT_EQ(find_flaw(context().cpu(), cloud.points(), found), std::nullopt);
      if (solid) {
        expect_closed(merged);
      }
    }
  }
}

class MeshTest : public testing::Test {
 protected:
  Hull hull_of(const Coordinates& coordinates, int dimension = 3) {
    return hull(context, {view_of(coordinates), dimension});
  }

  std::optional<std::string> flaw(const Coordinates& coordinates, const Hull& claimed) {
    return find_flaw(context.cpu(), {view_of(coordinates), claimed.dimension}, claimed);
  }

  Context context{{.device = Device::cpu()}};
};

TEST_F(MeshTest, FindsAPointThatIsOutsideByOneBit) {
  for (const int dimension : {2, 3}) {
    Coordinates cloud = random_cloud(Shape::cube, 500, dimension);
    for (int corner = 0; corner < 1 << dimension; ++corner) {
      for (int axis = 0; axis < dimension; ++axis) {
        cloud.push_back((corner >> axis & 1) * 2 - 1);
      }
    }
    const Hull box = hull_of(cloud, dimension);
    for (int coordinate = 0; coordinate < 60; ++coordinate) {
      Coordinates moved = cloud;
      moved[coordinate] = std::copysign(1.0, moved[coordinate]);
      EXPECT_EQ(flaw(moved, box), std::nullopt);
      moved[coordinate] = std::nextafter(moved[coordinate], 2 * moved[coordinate]);
      EXPECT_THAT(flaw(moved, box), Optional(HasSubstr("outside")));
    }
  }
  EXPECT_THAT(flaw({0, 0, 0, 1, 1, 1, 2, 2, 2}, hull_of({0, 0, 0, 1, 1, 1})), Optional(HasSubstr("point 2")));
  EXPECT_THAT(flaw({0, 0, 0, 4, 0, 0, 0, 4, 0, 1, 1, 1e-300}, hull_of({0, 0, 0, 4, 0, 0, 0, 4, 0})),
              Optional(HasSubstr("point 3")));
}

TEST_F(MeshTest, FindsASurfaceThatIsWrong) {
  // The last point is within the base.
  const Coordinates cloud{0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 4, 1, 1, 0};
  const auto flaw_after = [&](const std::function<void(Hull&)>& change) {
    Hull changed = hull_of(cloud);
    change(changed);
    return flaw(cloud, changed).value_or("none");
  };
  EXPECT_THAT(flaw_after([](Hull& hull) { hull.triangles.pop_back(); }), HasSubstr("not closed"));
  EXPECT_THAT(flaw_after([](Hull& hull) { hull.coordinates[0] = -1; }),
              HasSubstr("vertex 0 is not the point"));
  EXPECT_THAT(flaw_after([](Hull& hull) { std::ranges::for_each(hull.triangles, std::ranges::reverse); }),
              HasSubstr("outside"));
  EXPECT_THAT(flaw_after([&](Hull& hull) {
                hull.vertices.push_back(4);
                hull.coordinates = cloud;
                std::erase(hull.triangles, Hull::Triangle{0, 2, 1});
                hull.triangles.insert(hull.triangles.end(), {{0, 2, 4}, {2, 1, 4}, {1, 0, 4}});
              }),
              HasSubstr("vertex 4 is not extreme"));
  const Coordinates outline{0, 0, 1, 0, 2, 0, 0, 2};
  EXPECT_THAT(flaw(outline, {2, 2, {0, 1, 2, 3}, outline}), Optional(HasSubstr("turn left")));
}

TEST_F(MeshTest, MergesWithinATolerance) {
  Coordinates cloud = random_cloud(Shape::cube, 27);
  for (int point = 0; point < 27; ++point) {
    for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= 3) {
      cloud[3 * point + axis] = 1e-7 * cloud[3 * point + axis] + point / stride % 3;
    }
  }
  const Hull rough = hull_of(cloud);
  EXPECT_EQ(merge_coplanar(context.cpu(), rough).faces(), rough.triangles.size());
  const Mesh cube = merge_coplanar(context.cpu(), rough, 1e-5);
  EXPECT_THAT(cube.vertices, testing::ElementsAre(0, 2, 6, 8, 18, 20, 24, 26));
  EXPECT_EQ(cube.faces(), 6);

  const Hull ball = hull_of(random_cloud(Shape::sphere, 400));
  for (const double tolerance : {0.0, 0.01, 0.1, 1.0, 10.0}) {
    expect_closed(merge_coplanar(context.cpu(), ball, tolerance));
    EXPECT_GE(
        merge_coplanar(context.cpu(), hull_of(random_cloud(Shape::sphere, 99, 2), 2), tolerance).facets(), 3);
  }
}

TEST_F(MeshTest, GivesOutwardPlanes) {
  EXPECT_THAT(planes_of(context.cpu(), mesh_of(hull_of({0, 0, 4, 0, 0, 3}, 2))),
              testing::Pointwise(testing::DoubleEq(), Coordinates{0, -1, 0, 0.6, 0.8, -2.4, -1, 0, 0}));
  const Hull ball = hull_of(random_cloud(Shape::sphere, 400));
  const std::vector<double> planes = planes_of(context.cpu(), mesh_of(ball));
  for (std::size_t facet = 0; facet < ball.triangles.size(); ++facet) {
    const double* const plane = &planes[4 * facet];
    const double* const corner = &ball.coordinates[3 * ball.triangles[facet][1]];
    ASSERT_NEAR(plane[0] * corner[0] + plane[1] * corner[1] + plane[2] * corner[2], -plane[3], 1e-15);
    ASSERT_LT(plane[3], -0.9);
  }
}

}  // namespace
}  // namespace headrace::geometry
