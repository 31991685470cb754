#pragma once

#include <cstdint>
#include <vector>

#include "flow/case/fluid.hpp"

namespace headrace::flow {

/// Fields at any points, from the cells' centres. The interpolation is cubic, and a wall or an inlet gives it
/// the velocity there. Near an obstacle it is linear, and the pressure is that of the fluid's cells alone.
template <class T>
class Sampler {
 public:
  Sampler(const Stage& stage, const std::vector<Vector>& points);

  /// For each point, the value of each field: the velocity and then the pressure.
  std::vector<double> sample(FieldSet<T>& fields, double time);

 private:
  struct Term {
    std::size_t point;
    double weight;
  };
  /// The terms of this rank's cells.
  struct Terms {
    std::vector<Term> terms{};
    std::vector<std::int64_t> cells{};
  };

  void add_point(std::size_t number, const Vector& point, bool of_velocity);

  const Stage* stage_;
  std::size_t count_;
  std::array<Terms, 2> terms_;  ///< Of the pressure, and of the velocity.
  std::vector<Vector> from_sides_;
  std::vector<CellList<T>> lists_;
};

}  // namespace headrace::flow
