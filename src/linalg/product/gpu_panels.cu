// The panels' product. Each multiprocessor has one block, which takes an equal share of the slices, and loads
// x for each panel that those lie in. Then four lanes add up the segments of each row.
#include "headrace/kernel/portable.hpp"
#include "linalg/product/lane_sums.cuh"
#include "linalg/product/panels.hpp"

namespace headrace::linalg {
namespace {

constexpr int panel_threads = 1024;
constexpr int link_threads = 128;
constexpr int row_lanes = 4;

template <class Shape, Real T>
__global__ void __launch_bounds__(panel_threads, 1)
    panels_kernel(SlicedView<T> matrix, View<const int> first_slices, const int* shares, int width,
                  View<const T> x, T* __restrict__ sums) {
  T* const held = kernel::shared_memory<T>();
  if (threadIdx.x == 0) {
    held[width] = 0;
  }
  const int end = shares[blockIdx.x + 1];
  for (int begin = shares[blockIdx.x]; begin < end;) {
    const Offset panel = lower_bound(first_slices.data(), 0, first_slices.size(), begin + 1) - 1;
    const int stop = min(end, first_slices[panel + 1]);
    __syncthreads();
#pragma unroll 8
    for (int column = this_thread(); column < width; column += panel_threads) {
      held[column] = x[std::min(panel * width + column, x.size() - 1)];
    }
    __syncthreads();
    for_slices(matrix.table.data(), begin + this_warp(), stop, panel_threads / warp_size,
               [&](int, const Slice& slice) {
                 const T sum = row_sums<Shape>(matrix, slice, ReadAtOnce<T>{held});
                 if (const Index place = own_place(slice); place >= 0) {
                   sums[place] = sum;
                 }
               });
    begin = stop;
  }
}

template <Real T>
__global__ void __launch_bounds__(link_threads)
    links_kernel(Pattern links, const Index* rows, const T* __restrict__ sums, T* __restrict__ y) {
  const std::int64_t linked = (std::int64_t{blockIdx.x} * link_threads + threadIdx.x) / row_lanes;
  const bool writes = linked < links.rows && this_lane() % row_lanes == 0;
  const Index row = writes ? rows[linked] : 0;
  T sum = writes ? y[row] : 0;
  if (linked < links.rows) {
    const Offset end = links.offsets[linked + 1];
#pragma unroll 4
    for (Offset link = links.offsets[linked] + this_lane() % row_lanes; link < end; link += row_lanes) {
      sum += sums[__ldcs(links.indices.data() + link)];
    }
  }
  sum = add_lanes(sum, row_lanes);
  if (writes) {
    y[row] = sum;
  }
}

}  // namespace

template <Real T>
void add_panels(GpuExecutor& gpu, const Panels& panels, PanelValues<T>& values, const T* x, T* y) {
  const View<const Index> columns = panels.columns.view();
  const View<T> gathered = values.x.view();
  kernel::for_each(gpu, columns.size(),
                   [=] __device__(std::int64_t rank) { gathered[rank] = x[columns[rank]]; });
  kernel::launch(gpu,
                 panels.slices.source.ones ? panels_kernel<Round<1, 12, true, true>, T>
                                           : panels_kernel<Round<1, 10, false, true>, T>,
                 {gpu.multiprocessors(), panel_threads, sizeof(T) * (panels.width + 1)},
                 with_values(panels.slices, values.sliced), panels.first_slices.view(), panels.shares.data(),
                 panels.width, gathered, values.sums.data());
  kernel::launch(gpu, links_kernel<T>, {ceil_div(panels.links.rows * row_lanes, link_threads), link_threads},
                 panels.links.view(), panels.linked_rows.data(), values.sums.data(), y);
}

template void add_panels(GpuExecutor&, const Panels&, PanelValues<float>&, const float*, float*);
template void add_panels(GpuExecutor&, const Panels&, PanelValues<double>&, const double*, double*);

}  // namespace headrace::linalg
