#include "flow/engine/sweeps.hpp"

#define HEADRACE_LANES_FILE "flow/engine/sweeps.cpp"
#include "flow/engine/sites.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

template <class T>
void blend(Executor& executor, const Grid& grid, const T* field, T share, T* mean) {
  for_cells<T>(executor, grid, grid.planes(), [=] HEADRACE_KERNEL(const Site<T>& site) {
    site.write(mean, site.read(mean) + share * (site.read(field) - site.read(mean)));
  });
}

template <class T>
void raise(Executor& executor, const Grid& grid, const T* field, T* most) {
  for_cells<T>(executor, grid, grid.planes(),
               [=] HEADRACE_KERNEL(const Site<T>& site) { site.raise(most, magnitude(site.read(field))); });
}

AllSweeps all_sweeps() {
  return {{blend<float>, raise<float>}, {blend<double>, raise<double>}};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::flow {

HEADRACE_LANES_EXPORT(all_sweeps);

AllSweeps sweeps(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_sweeps)();
}

}  // namespace headrace::flow
#endif
