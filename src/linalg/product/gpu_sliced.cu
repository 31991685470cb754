// The product in sliced ELL. A warp takes a slice at a time.
#include "linalg/product/lane_sums.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;

template <class Shape, Real T>
__global__ void __launch_bounds__(threads, Shape::resident)
    multiply_kernel(SlicedView<T> matrix, const T* __restrict__ x, T* __restrict__ y, DotsWanted<T> dots) {
  const auto end = static_cast<int>(matrix.table.size());
  for_slices(matrix.table.data(), static_cast<int>(warp_in_grid()), end, warps_in_grid(),
             [&](int number, const Slice& slice) {
               const Index place = own_place(slice);
               const Index row = place >= 0 && matrix.order != nullptr ? matrix.order[place] : place;
               const T with = row >= 0 && dots.with != nullptr ? dots.with[row] : 0;
               const T sum = row_sums<Shape>(matrix, slice, ReadAtOnce<T>{x});
               if (row >= 0) {
                 y[row] = sum;
               }
               if (dots.with != nullptr) {
                 leave_dots<T>(dots.parts[number], row >= 0 ? sum : 0, with);
               }
             });
}

}  // namespace

template <Real T>
void multiply(GpuExecutor& gpu, const SlicedView<T>& matrix, const T* x, T* y, DotsWanted<T> dots) {
  const auto launch = [&]<class Shape>(Shape) {
    kernel::launch(gpu, multiply_kernel<Shape, T>, shape_for_slices(gpu, matrix.table.size(), threads),
                   matrix, x, y, dots);
  };
  if (matrix.values == nullptr && matrix.block == 1) {
    launch(Round<1, 8, true>());
  } else {
    with_round(matrix.block, launch);
  }
}

template void multiply(GpuExecutor&, const SlicedView<float>&, const float*, float*, DotsWanted<float>);
template void multiply(GpuExecutor&, const SlicedView<double>&, const double*, double*, DotsWanted<double>);

}  // namespace headrace::linalg
