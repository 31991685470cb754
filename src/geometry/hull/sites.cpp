#include "geometry/hull/sites.hpp"

#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/quicksort.hpp"

namespace headrace::geometry {

void gather_sites(kernel::ThisExecutor& executor, const Cloud& cloud, View<const std::int64_t> indices,
                  View<Site> sites) {
  kernel::for_each(executor, sites.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    const std::int64_t index = indices.empty() ? place : indices[place];
    sites[place] = {cloud[index], index};
  });
}

void sort_in_plane(kernel::ThisExecutor& executor, View<Site> sites) {
  kernel::quicksort(executor, sites, [] HEADRACE_KERNEL(const Site& one, const Site& other) {
    return comes_first_in_plane(one, other);
  });
}

}  // namespace headrace::geometry
