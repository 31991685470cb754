// From a case's fields and history to what people read.
#pragma once

#include <string>
#include <vector>

#include "headrace/flow/case.hpp"
#include "headrace/io/output.hpp"

namespace headrace::flow {

/// Such as `u`, `v` and `p`.
std::vector<std::string> field_names(const Case& problem, const std::string& prefix = "",
                                     const std::string& suffix = "");

/// Those of an obstacle in the history, and their values.
std::vector<std::string> load_names(const Case& problem, const Obstacle& obstacle);
std::vector<double> load_values(const Case& problem, const double* force);
std::vector<Load> loads_of(const Case& problem, const Table& history);

std::vector<double> speeds_of(const FlowFields& fields);
void write_fields(io::Output& output, const Case& problem, const CaseResult& result, bool in_single);

}  // namespace headrace::flow
