// Rough times, from which `auto` chooses a device.
#pragma once

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// Of storing a matrix, and then so many passes over it of so many kernels each.
inline Cost cost_of_passes(const Pattern& pattern, double passes, int kernels) {
  const auto items = static_cast<double>(pattern.entries() + 2 * pattern.rows);
  return {.cpu_thread_seconds = items * (20e-9 + 1.5e-9 * passes),
          .gpu_seconds = 0.01 + items * 1e-9 + passes * (4e-6 * kernels + 4e-12 * items)};
}

/// Of dense arithmetic on so many bytes of the host's, in so many steps that follow one another.
inline Cost cost_of_flops(double flops, double bytes, double steps) {
  return {.cpu_thread_seconds = flops / 25e9 + bytes / 4e9,
          .gpu_seconds = 1e-4 + flops / 20e12 + bytes / 10e9 + steps * 50e-6};
}

}  // namespace headrace::linalg
