// Orders in which many rows can be worked on at once.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

/// What a row's number is, given those of the earlier rows in which it has entries.
enum class Numbering : std::uint8_t {
  levels,  ///< One more than the highest.
  colors,  ///< The lowest that none has.
};

/// Both count from 0. The colours of a symmetric pattern are also its levels, once it is sorted by them.
Buffer<Index> number_rows(CpuExecutor& device, const Pattern& square, Numbering numbering);
Buffer<Index> number_rows(GpuExecutor& device, const Pattern& square, Numbering numbering);

/// Neighbouring rows of one level, and of about one length.
struct Group {
  Index first = 0;
  Index rows = 0;
  Index level = 0;
};

struct LevelOrder {
  Buffer<Index> rows;
  std::vector<Group> groups;
};

/// Within a level the rows keep their order, but that unusually long ones come last.
LevelOrder sort_by_level(CpuExecutor& device, const Pattern& square, View<const Index> levels);
LevelOrder sort_by_level(GpuExecutor& device, const Pattern& square, View<const Index> levels);

}  // namespace headrace::linalg
