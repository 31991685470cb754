#include "flow/incompressible/outlets.hpp"

namespace headrace::flow {

void OutletBalance::add_response(const std::vector<double>& means) {
  responses_.push_back(means);
}

// The matrix is symmetric and definite, so Gauss and Jordan's elimination needs no pivots.
std::vector<double> OutletBalance::flows_for(const std::vector<double>& means) const {
  const std::size_t count = responses_.size();
  std::vector<std::vector<double>> rows(count);
  for (std::size_t row = 0; row < count; ++row) {
    for (const std::vector<double>& response : responses_) {
      rows[row].push_back(response[row + 1] - response[0]);
    }
    rows[row].push_back(means[0] - means[row + 1]);
  }
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    for (std::size_t row = 0; row < count; ++row) {
      const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
      for (std::size_t column = pivot; column <= count; ++column) {
        rows[row][column] -= factor * rows[pivot][column];
      }
    }
  }
  std::vector<double> flows(count + 1);
  for (std::size_t row = 0; row < count; ++row) {
    flows[row + 1] = rows[row][count] / rows[row][row];
    flows[0] -= flows[row + 1];
  }
  return flows;
}

}  // namespace headrace::flow
