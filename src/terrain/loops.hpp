// Loops over rasters, for files of portable kernels.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/portable.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

/// The inner cells have a loop of their own, in which a body without branches becomes vector code.
template <class Body>
[[gnu::flatten]] void for_cells_of_row(Lattice lattice, std::int32_t row, const Body& given) {
  const Body body = given;
  const std::int64_t first = std::int64_t{row} * lattice.width;
  const bool has_inner = row > 0 && row + 1 < lattice.height && lattice.width > 2;
  for (std::int64_t column = 0; column < lattice.width; column += has_inner ? lattice.width - 1 : 1) {
    body(Place{first + column, static_cast<std::int32_t>(column), row, false});
  }
  const std::int32_t end = has_inner ? lattice.width - 1 : 0;
#if !defined(__clang__) && !defined(__CUDACC__) && defined(NDEBUG)
#pragma GCC ivdep
#endif
  for (std::int32_t column = 1; column < end; ++column) {
    body(Place{first + column, column, row, true});
  }
}

/// Calls `body(place)` for every cell. No call may read what another writes.
template <class Body>
void for_cells(CpuExecutor& cpu, const Lattice& lattice, const Body& body) {
  const auto take_rows = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      cpu.cancellation().throw_if_requested();
      for_cells_of_row(lattice, static_cast<std::int32_t>(row), body);
    }
  };
  cpu.parallel_for(lattice.height, ceil_div(kernel::default_grain, lattice.width), take_rows);
}

#ifdef HEADRACE_COMPILING_FOR_GPU
template <class Body>
void for_cells(GpuExecutor& gpu, Lattice lattice, Body body) {
  kernel::for_each(gpu, lattice.cells(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const Place place = lattice.place_of(cell);
    if (place.is_inner) {
      body(Place{cell, place.column, place.row, true});
    } else {
      body(place);
    }
  });
}
#endif

/// Like kernel::for_each, but a request to stop is heeded on the way.
template <class Body>
void for_indices(kernel::ThisExecutor& device, std::int64_t count, const Body& body) {
#ifdef HEADRACE_COMPILING_FOR_GPU
  device.cancellation().throw_if_requested();
  kernel::for_each(device, count, body);
#else
  constexpr std::int64_t piece = 2048;
  const auto take_piece = [&](std::int64_t index) {
    device.cancellation().throw_if_requested();
    const Body local = body;
    const std::int64_t end = std::min(count, (index + 1) * piece);
    for (std::int64_t item = index * piece; item < end; ++item) {
      local(item);
    }
  };
  kernel::for_each(device, ceil_div(count, piece), take_piece, 2);
#endif
}

}  // namespace headrace::terrain
