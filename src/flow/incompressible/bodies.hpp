#pragma once

#include <vector>

#include "flow/case/fluid.hpp"
#include "flow/incompressible/sparse.hpp"

namespace headrace::flow {

/// The obstacles, immersed in the staggered grid.
template <class T>
class Bodies {
 public:
  explicit Bodies(const Stage& stage);

  void begin_step() { taken_.fill_bytes(0); }
  /// The components must be one set of fields.
  void hold_back(T* velocity, double step);
  /// Three for each obstacle: the momentum that it has taken in this step.
  std::vector<double> impulses() const;
  /// The same for the force of the pressure, less `level`, on the parts that lie against a side. The impulses
  /// have it, though no fluid is there.
  std::vector<double> dry_forces(const T* pressure, double level);

 private:
  void add_faces(int axis, std::vector<HeldFace<T>>& faces);
  std::vector<std::int64_t> find_dry_faces();

  struct DryFace {
    int sum;
    double area;  ///< Negative on a high side.
  };

  const Stage* stage_;
  Buffer<HeldFace<T>> faces_;
  Buffer<T> taken_;
  std::vector<int> sums_;  ///< Which of the impulses each face adds to.
  std::vector<DryFace> dry_faces_;
  CellList<T> dry_cells_;
};

}  // namespace headrace::flow
