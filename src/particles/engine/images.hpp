// Making the images of atoms, and putting them in spatial order.
#pragma once

#include <algorithm>
#include <array>

#include "particles/engine/pass.hpp"

namespace headrace::particles {

/// Boxes along x, y and z, whatever the cell's shape. The outermost also take all that lies beyond them.
struct Bins {
  Vector corner;
  std::array<int, 3> counts;
  std::array<float, 3> widths;
  std::array<float, 3> per_length;
  float radius;  ///< Of the lists.
  int reach;     ///< So many bins along y and z cover it.

  HEADRACE_HOST_DEVICE int along(int axis, float from_corner) const {
    return static_cast<int>(
        std::min(std::max(from_corner * per_length[axis], 0.0F), static_cast<float>(counts[axis] - 1)));
  }
  HEADRACE_HOST_DEVICE int number(int x, int y, int z) const { return (z * counts[1] + y) * counts[0] + x; }
};

/// The images that a rank needs lie between `low` and `high`, in edges of the cell.
struct Region {
  Cell cell;
  Basis duals;
  Vector low;
  Vector high;
};

struct LooseImage {
  Image image;
  std::array<float, 3> place;  ///< From the bins' corner.
  int id;
  int bin;
  int slot;  ///< Within it, in no fixed order.
};

/// The sorted images, as the search for neighbours reads them.
struct Candidates {
  float* x;
  float* y;
  float* z;
  std::uint32_t* entries;
  int* atoms;
};

struct Sorting {
  Region region;
  Bins bins;
  const Vector* positions;
  const Traits* traits;
  int owned;  ///< The first atoms. Each has a row, for the image that is nearest to the region's middle.
  int atoms;
  int type_bits;

  View<LooseImage> loose;
  /// For each bin its images, plus its rows times 2^32. A scan turns them into starts. One more word counts
  /// the images beyond each atom's first.
  View<std::int64_t> counts;

  int* by_bin;
  Image* images;
  Candidates candidates;
  int* own;
  int* row_of_atom;
};

/// Fills `loose` as far as it has room, and `counts`, which must be 0.
void make_images(CpuExecutor& executor, const Sorting& sorting);
void make_images(GpuExecutor& executor, const Sorting& sorting);

/// Within a bin they go by id and shift, so the order depends on the positions alone.
void sort_images(CpuExecutor& executor, const Sorting& sorting, int count);
void sort_images(GpuExecutor& executor, const Sorting& sorting, int count);

/// Puts the owned atoms in the order of their rows. The positions are taken from `reference`.
struct Reordering {
  const int* row_of_atom;
  int owned;
  View<Image> images;
  const Vector* reference;
  const Vector* old_velocities;
  const Traits* old_traits;
  Vector* positions;
  Vector* velocities;
  Traits* traits;
};
void reorder(CpuExecutor& executor, const Reordering& job);
void reorder(GpuExecutor& executor, const Reordering& job);

struct Placing {
  View<const Image> images;
  const Vector* positions;
  const double* charges;
  Basis edges;
  double per_unit;  ///< 0 for sites in double precision.
  void* sites;
};
void place_sites(CpuExecutor& executor, const Placing& job);
void place_sites(GpuExecutor& executor, const Placing& job);

}  // namespace headrace::particles
