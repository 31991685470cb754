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

 private:
  void add_faces(int axis, std::vector<HeldFace<T>>& faces);

  const Stage* stage_;
  Buffer<HeldFace<T>> faces_;
  Buffer<T> taken_;
  std::vector<int> sums_;  ///< Which of the impulses each face adds to.
};

}  // namespace headrace::flow
