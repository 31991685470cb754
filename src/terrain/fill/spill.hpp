// The level at which each depression spills.
//
// Every cell points to a neighbour that is no higher, and the trees that this makes are the basins. Basins
// meet at saddles. A basin's level is the least, over all ways out, of the highest saddle on the way, and so
// is decided by a minimum spanning tree, which Boruvka's method finds in parallel. Heights are only compared.
#pragma once

#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

template <class T>
struct Spill {
  Buffer<std::int32_t> links;  ///< For each cell, the complement of its basin's number.
  Buffer<T> levels;            ///< For each basin. NaN if it has no way out.
};

template <class DeviceExecutor, class T>
Spill<T> find_spill(DeviceExecutor& device, const Surface<T>& surface);

}  // namespace headrace::terrain
