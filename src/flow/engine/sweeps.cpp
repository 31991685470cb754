#include "flow/engine/sweeps.hpp"

#define HEADRACE_FLOW_FILE "flow/engine/sweeps.cpp"
#include "flow/engine/each_target.hpp"

HEADRACE_FLOW_BEGIN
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
HEADRACE_FLOW_END

#if HEADRACE_FLOW_ONCE
namespace headrace::flow {

HEADRACE_FLOW_EXPORT(all_sweeps);

AllSweeps sweeps(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_FLOW_DISPATCH(all_sweeps)();
}

}  // namespace headrace::flow
#endif
