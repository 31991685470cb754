#pragma once

#include "particles/engine/images.hpp"

namespace headrace::particles {

/// Filling the rows. One that is too long is cut off, and `Status::longest_row` tells by how much.
struct Search {
  Bins bins;
  const std::int64_t* starts;
  Candidates candidates;
  Rows rows;
  int* lengths;
  std::uint32_t* entries;
  Exclusions exclusions;
  float overlap;
  const Traits* traits;
  Status* status;
  std::int64_t step;
};

void find_neighbours(CpuExecutor& executor, const Search& search);
void find_neighbours(GpuExecutor& executor, const Search& search);

}  // namespace headrace::particles
