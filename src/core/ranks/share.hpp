// How the ranks of one host share it.
#pragma once

#include <algorithm>
#include <vector>

#include "headrace/core/communicator.hpp"

namespace headrace {

/// At least one. The first ranks get those that are left over.
inline int share_of_threads(const RankPlace& place) {
  return std::max((place.host_threads + place.host_size - 1 - place.host_rank) / place.host_size, 1);
}

/// The GPUs are dealt out in turn. If there are too few, they go round again, so that each rank gets one.
inline std::vector<int> share_of_gpus(const RankPlace& place, int gpus) {
  std::vector<int> indices{place.host_rank % gpus};
  for (int index = place.host_rank + place.host_size; index < gpus; index += place.host_size) {
    indices.push_back(index);
  }
  return indices;
}

}  // namespace headrace
