// Whether what a case's inlets bring can reach an outlet.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/flow/case.hpp"

namespace headrace::flow {

/// Counts of the fluid's cells beside the inlets.
struct Passage {
  std::int64_t open = 0;  ///< From these a chain of cells with common faces leads to an outlet.
  std::int64_t sealed = 0;
};

/// `solid` has the whole domain's cells.
Passage find_passage(const Case& problem, std::vector<std::uint8_t> solid);

}  // namespace headrace::flow
