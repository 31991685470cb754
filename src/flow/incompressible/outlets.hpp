#pragma once

#include <vector>

namespace headrace::flow {

/// Divides the flow among several outlets so that their mean pressures are equal. The projection is linear,
/// so it is enough to know what a unit of flow from the first outlet to each other does to them.
class OutletBalance {
 public:
  /// For the outlets from the second on, in turn: each outlet's mean correction for that unit of flow.
  void add_response(const std::vector<double>& means);
  /// The flows to add to the outlets to make these means equal. They sum to 0.
  std::vector<double> flows_for(const std::vector<double>& means) const;

 private:
  std::vector<std::vector<double>> responses_;
};

}  // namespace headrace::flow
