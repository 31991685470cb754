#pragma once

#include <vector>

#include "headrace/core/buffer.hpp"
#include "particles/engine/sums.hpp"

namespace headrace::particles {

/// One rank's atoms on its device. After its own come copies of the other ranks' that are near.
struct Atoms {
  int owned = 0;
  Buffer<Vector> positions;
  Buffer<Vector> reference;  ///< Where they were when the lists were made.
  Buffer<Vector> velocities;
  Buffer<Traits> traits;
  Buffer<std::int64_t> forces;

  int size() const { return static_cast<int>(positions.size()); }
};

/// The first elements of an array on a device.
template <class T>
std::vector<T> download(Executor& executor, const T* values, std::int64_t count) {
  std::vector<T> host(count);
  if (count > 0) {
    executor.download(host.data(), values, count * sizeof(T));
  }
  return host;
}

template <class T>
void copy(Executor& executor, T* to, const T* from, std::int64_t count) {
  if (count > 0) {
    executor.copy(to, from, count * sizeof(T));
  }
}

}  // namespace headrace::particles
