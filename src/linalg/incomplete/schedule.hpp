// What the incomplete factors of a pattern have in common, whatever the values.
#pragma once

#include <vector>

#include "linalg/incomplete/triangle.hpp"
#include "linalg/order/levels.hpp"

namespace headrace::linalg {

struct Schedule {
  Pattern blocks{};  ///< Sorted by level. Someone else owns it.
  int block = 1;
  std::vector<Group> groups{};
  Buffer<Offset> diagonal{};
  Buffer<Offset> past_diagonal{};
  Triangle lower{};
  Triangle upper{};
};

/// Throws InputError if the pattern lacks a block on its diagonal.
Schedule make_schedule(CpuExecutor& device, const Pattern& blocks, int block, std::vector<Group> groups);
Schedule make_schedule(GpuExecutor& device, const Pattern& blocks, int block, std::vector<Group> groups);

}  // namespace headrace::linalg
