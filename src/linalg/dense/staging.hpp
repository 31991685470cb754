// Trapezoids between a matrix on the host and an array of their own on the GPU. The CPU's threads pass them
// through pinned memory, and leave out what lies above the diagonal.
#pragma once

#include <array>

#include "headrace/core/context.hpp"
#include "headrace/core/pinned_buffer.hpp"
#include "linalg/dense/block.hpp"

namespace headrace::linalg {

template <Real T>
class Staging {
 public:
  /// For blocks of up to so many rows and columns.
  Staging(Context& context, int size);

  /// The GPU's block has no gaps between its columns. With `whole` it is a rectangle and not a trapezoid.
  void upload(Block<T> host, T* gpu, bool whole = false);
  void download(const T* gpu, Block<T> host);

 private:
  Context* context_;
  std::array<PinnedBuffer<T>, 2> stages_;
};

}  // namespace headrace::linalg
