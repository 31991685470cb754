#pragma once

#include <optional>
#include <vector>

#include "flow/case/fluid.hpp"
#include "flow/incompressible/sparse.hpp"

namespace headrace::flow {

/// The boundaries of the staggered grid. Every side prescribes its normal velocity, so the pressure's are all
/// closed: an outlet's is carried out by the mean flow, and then shifted until as much leaves as enters.
template <class T>
class Sides {
 public:
  explicit Sides(const Stage& stage);

  /// The faces of the inlets and outlets at `time`, from those of a `step` before. Each is the first of a set
  /// of fields.
  void open_faces(const T* before, T* after, double time, double step);
  /// The faces of walls, and all ghosts. Either field may be null.
  void fill_ghosts(T* velocity, T* scalar, Planes planes, double time) const;
  /// Of a field at the centres, over the cells of the outlets. It is 0 if there are none.
  double mean_at_outlets(const T* field);

  /// How many sides are outlets that no obstacle closes.
  std::size_t outlets() const { return outlets_.size(); }
  std::vector<double> mean_at_each_outlet(const T* field);
  /// A volume in a unit of time for each, spread evenly.
  void add_outflows(T* velocity, const std::vector<double>& flows);

 private:
  struct Face {
    double area;  ///< With the sign of the outward normal.
    double width;
    std::optional<double> inflow;
    int side;
  };

  void add_faces(int axis, int side, std::array<std::vector<std::int64_t>, 3>& indices);
  std::vector<double> sums_over_outlets(const std::vector<T>& values) const;
  void add_rules(int axis, int side, T* velocity, T* scalar, double ramp, GhostRule<T>* rules) const;

  const Stage* stage_;
  std::vector<Face> faces_;
  std::optional<CellList<T>> on_faces_;
  std::optional<CellList<T>> inside_;  ///< The next faces inward.
  std::optional<CellList<T>> cells_;
  std::vector<int> outlets_;                                 ///< Their sides.
  std::vector<double> open_areas_ = std::vector<double>(6);  ///< Of each side.
  double outlet_area_ = 0;
  double inflow_ = 0;
};

}  // namespace headrace::flow
