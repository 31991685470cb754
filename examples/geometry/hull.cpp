// The hull of a file's points, and its faces.
#include "headrace/geometry/hull.hpp"

#include <iostream>

#include "headrace/geometry/mesh.hpp"
#include "headrace/io/points.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: hull POINTS\n";
    return 2;
  }
  headrace::Context context;
  const headrace::io::PointCloud cloud = headrace::io::read_points({arguments[1]});
  const headrace::geometry::Hull hull = headrace::geometry::hull(context, cloud.points());
  const headrace::geometry::Mesh faces = merge_coplanar(context.cpu(), hull);
  std::cout << hull.vertices.size() << " vertices, " << faces.faces() << " faces, volume " << hull.volume
            << '\n';
}
