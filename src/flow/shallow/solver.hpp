#pragma once

#include <functional>
#include <vector>

#include "flow/engine/folder.hpp"
#include "flow/shallow/problem.hpp"

namespace headrace::flow {

/// Its depths are measured vertically.
struct ShallowOutcome : ShallowResult {
  std::vector<double> depth{};
  std::vector<double> peak_depth{};
  double rain = 0;
  double exchanged = 0;
  bool has_stopped = false;
};

/// On all ranks that the context has. `deliver` is called on this one, while the folder is still locked.
void solve_shallow(Context& context, const ShallowProblem& problem,
                   const std::function<void(ShallowOutcome&, const Folder&)>& deliver);

/// As a GeoTIFF in the problem's precision, with the terrain's place.
void write_raster(CpuExecutor& cpu, const Folder& folder, const ShallowProblem& problem,
                  const std::string& name, const std::vector<double>& cells);

/// From a vertical depth.
std::vector<double> thickness_from(const Terrain& terrain, std::vector<double> depth);
/// Of those that are not NaN, or 0.
double largest_of(const std::vector<double>& cells);

}  // namespace headrace::flow
