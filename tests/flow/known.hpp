// Flows whose answers are known, at any resolution: the tests run them coarsely, and the benchmarks in full.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "headrace/flow/case.hpp"
#include "headrace/flow/shallow.hpp"

namespace headrace::test {

using CaseSolver = flow::CaseResult (*)(Context&, const flow::Case&, const flow::CaseOptions&);

/// The rows of a table, with NaN for what is no number.
std::vector<std::vector<double>> read_rows(const std::filesystem::path& path);

/// The greatest difference from a table of y, u, x and v on the cavity's centre lines.
double cavity_error(Context& context, CaseSolver solve, const flow::Case& cavity,
                    const std::filesystem::path& table);
/// The greatest in the velocity of a vortex that drifts, as a share of its speed.
double taylor_green_error(Context& context, CaseSolver solve, int cells);

/// With its south-west corner at 0.
flow::Terrain make_terrain(int columns, int rows, double cell,
                           const std::function<double(double x, double y)>& height);
std::vector<double> cells_of(const flow::Terrain& terrain,
                             const std::function<double(double x, double y)>& value);

/// Each gives the mean error of the depth, over the mean depth.
struct ShallowCase {
  std::string name;
  std::function<double(Context&, int cells)> error;
};
std::vector<ShallowCase> analytic_cases();
/// The greatest mean difference from the profiles of a solitary wave on a beach, over the wave's height.
double beach_error(Context& context, const std::filesystem::path& data, int cells);

// These take the folder of the flows' data. Each cell is the mean of `coarsening` by `coarsening` of the
// files'.

struct Scored {
  flow::RunReport report;
  std::vector<double> errors;  ///< Root mean squares, in metres.
};
/// At its three gauges, from 10 s on.
Scored monai(Context& context, const std::filesystem::path& data, int coarsening, Precision precision);
/// At the police's points, each taken at the nearest cell that was wet.
Scored malpasset(Context& context, const std::filesystem::path& data, int coarsening, double until);
flow::DebrisResult kontertal(Context& context, const std::filesystem::path& data, int coarsening,
                             double stop_energy);

}  // namespace headrace::test
