// Dense factors on a GPU, many at a time and each of its own size. The calls queue their work. Trapezoids are
// as in cpu.hpp.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "linalg/dense/block.hpp"

namespace headrace::linalg {

/// Holds the lowest place of a pivot that was too small. The work goes on past one.
class FailedPivot {
 public:
  /// For kernels. The flag is in the host's memory, so that a sound factor costs no copy.
  struct Link {
    unsigned long long* place;
    int* flag;
  };

  explicit FailedPivot(GpuExecutor& gpu)
      : gpu_(&gpu), place_(gpu, 1), flag_(static_cast<int*>(gpu.mapped_memory())) {
    place_.fill_bytes(0xff);
    *flag_ = 0;
  }

  Link link() { return {place_.data(), flag_}; }

  /// It waits for the device. Negative if all is well.
  std::int64_t download() const {
    gpu_->synchronize();
    return *flag_ == 0 ? -1 : static_cast<std::int64_t>(place_.download()[0]);
  }

 private:
  GpuExecutor* gpu_;
  Buffer<unsigned long long> place_;
  int* flag_;
};

/// Cholesky in place, of square matrices that lie one after another. A pivot's place is its column among all.
template <Real T>
void factor_batch(GpuExecutor& gpu, Block<T> first, std::int64_t count, FailedPivot& failed);

/// Cholesky in place. A pivot's place is its column, in whichever trapezoid.
template <Real T>
void factor_trapezoids(GpuExecutor& gpu, std::vector<Block<T>> trapezoids, T least, FailedPivot& failed);

/// trapezoid -= left right'. The two have the same stride, and `right` a row for each column of the
/// trapezoid.
template <Real T>
struct Update {
  Block<T> trapezoid;
  Block<T> left;
  const T* right;
};

/// Updates, and the blocks of threads that take them. A kernel may shrink those on the GPU before they run.
template <Real T>
class Updates {
 public:
  Updates(GpuExecutor& gpu, const std::vector<Update<T>>& updates);

  Update<T>* on_gpu() { return updates_.data(); }
  void run();

 private:
  GpuExecutor* gpu_;
  Buffer<Update<T>> updates_;
  Buffer<std::int64_t> first_blocks_;
  std::int64_t blocks_ = 0;
};

template <Real T>
struct TriangularSystem {
  Block<T> trapezoid;
  T* x;
};

/// Systems that are solved again and again, as in cpu.hpp.
template <Real T>
class TriangularSystems {
 public:
  TriangularSystems(GpuExecutor& gpu, const std::vector<TriangularSystem<T>>& systems);

  void solve_forward();
  void solve_backward();

 private:
  GpuExecutor* gpu_;
  Buffer<TriangularSystem<T>> systems_;
  Buffer<std::int64_t> first_forward_;
  Buffer<std::int64_t> first_backward_;
  Buffer<int> counters_;
  std::int64_t forward_blocks_ = 0;
  std::int64_t backward_blocks_ = 0;
};

}  // namespace headrace::linalg
