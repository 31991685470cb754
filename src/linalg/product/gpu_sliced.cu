// The product in sliced ELL. A warp takes a slice.
#include "linalg/product/lane_sums.cuh"
#include "linalg/sparse/tune.hpp"

namespace headrace::linalg {
namespace {

template <int Block, bool Ones, int Slots, Real T>
__global__ void __launch_bounds__(256)
    multiply_kernel(SlicedView<T> matrix, const T* __restrict__ x, T* __restrict__ y, DotsWanted<T> dots) {
  const std::int64_t number = warp_in_grid();
  if (number >= matrix.table.size()) {
    return;
  }
  const Slice slice = load_slice(matrix.table.data() + number);
  const Index place = own_place(slice);
  const Index row = place >= 0 && matrix.order != nullptr ? matrix.order[place] : place;
  const T with = row >= 0 && dots.with != nullptr ? dots.with[row] : 0;
  const T sum = row_sums<Block, Ones, Slots>(matrix, slice, ReadAtOnce<T>{x});
  if (row >= 0) {
    y[row] = sum;
  }
  if (dots.with != nullptr) {
    leave_dots<T>(dots.parts[number], row >= 0 ? sum : 0, with);
  }
}

}  // namespace

template <Real T>
void multiply(GpuExecutor& gpu, const SlicedView<T>& matrix, const T* x, T* y, DotsWanted<T> dots) {
  static const int threads = tune("THREADS", 128);
  static const bool few = tune("FEW", 0);
  const kernel::LaunchShape shape = a_warp_each(matrix.table.size(), threads);
  if (matrix.values == nullptr && matrix.block == 1) {
    kernel::launch(gpu, few ? multiply_kernel<1, true, 4, T> : multiply_kernel<1, true, 8, T>, shape, matrix,
                   x, y, dots);
    return;
  }
  with_block(matrix.block, [&](auto block) {
    constexpr int slots = block == 1 ? 8 : block == 3 ? 3 : 4;
    kernel::launch(
        gpu,
        few ? multiply_kernel<block, false, (slots + 1) / 2, T> : multiply_kernel<block, false, slots, T>,
        shape, matrix, x, y, dots);
  });
}

template void multiply(GpuExecutor&, const SlicedView<float>&, const float*, float*, DotsWanted<float>);
template void multiply(GpuExecutor&, const SlicedView<double>&, const double*, double*, DotsWanted<double>);

}  // namespace headrace::linalg
