#include "particles/engine/parcels.hpp"

#include "headrace/kernel/portable.hpp"

namespace headrace::particles {

void pack_vectors(kernel::ThisExecutor& executor, View<const int> atoms, const Vector* values,
                  Vector* parcel) {
  kernel::for_each(executor, atoms.size(),
                   [=] HEADRACE_KERNEL(std::int64_t place) { parcel[place] = values[atoms[place]]; });
}

void add_parcel(kernel::ThisExecutor& executor, View<const int> atoms, const std::int64_t* parcel,
                const Forces& forces) {
  kernel::for_each(executor, 3 * atoms.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    add_to(forces.sums[atoms[place / 3] + place % 3 * forces.stride], parcel[place], forces.is_shared);
  });
}

void take_parcel(kernel::ThisExecutor& executor, int first, View<std::int64_t> parcel, const Forces& forces) {
  kernel::for_each(executor, parcel.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    std::int64_t& sum = forces.sums[first + place / 3 + place % 3 * forces.stride];
    parcel[place] = sum;
    sum = 0;
  });
}

}  // namespace headrace::particles
