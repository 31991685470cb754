#include "headrace/terrain/fill.hpp"

#include "headrace/kernel/dispatch.hpp"
#include "terrain/checks.hpp"
#include "terrain/fill/surface.hpp"

namespace headrace::terrain {

template <Height T>
FillReport fill(Context& context, const Dem<T>& dem, View<T> filled, const FillOptions& options) {
  const Lattice lattice = lattice_of(dem.layout);
  check_size(lattice, dem.heights.size(), "heights");
  check_size(lattice, filled.size(), "filled heights");
  const auto cells = static_cast<double>(lattice.cells());
  Executor& executor =
      choose(context, dem.memory, {.cpu_thread_seconds = 4e-8 * cells, .gpu_seconds = 0.01 + 1e-9 * cells});

  OutputArray<T> result(context, executor, filled, dem.memory);
  const Surface<T> surface{lattice, result.view()};
  const FillReport report = kernel::dispatch(executor, [&]<class DeviceExecutor>(DeviceExecutor& device) {
    using Steps = SurfaceSteps<DeviceExecutor, T>;
    context.checkpoint("fill", 0);
    const std::int64_t with_data = Steps::load(context, device, dem, options.holes, surface);
    context.checkpoint("fill", 0.2);
    FillReport measured = Steps::fill_and_measure(device, surface, with_data < lattice.cells());
    measured.cells = with_data;
    return measured;
  });
  result.deliver();
  return report;
}

template FillReport fill(Context&, const Dem<float>&, View<float>, const FillOptions&);
template FillReport fill(Context&, const Dem<double>&, View<double>, const FillOptions&);

}  // namespace headrace::terrain
