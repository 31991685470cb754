// The steps of top_k that fetch scattered values, for both devices.
#include "core/primitives/top_k/kernels.hpp"
#include "core/primitives/top_k/sampling.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::primitives {

template <Number T>
void draw_sample(kernel::ThisExecutor& executor, View<const T> values, std::uint64_t seed,
                 Entries<T> sample) {
  kernel::for_each(executor, sample.size(), [=] HEADRACE_KERNEL(std::int64_t number) {
    const std::int64_t index = sampled_index(values.size(), sample.size(), number, seed);
    sample.values[number] = values[index];
    sample.indices[number] = index;
  });
}

template <Number T>
void gather(kernel::ThisExecutor& executor, Source<T> source, View<const std::int64_t> sorted,
            Entries<T> best) {
  kernel::for_each(executor, best.size(), [=] HEADRACE_KERNEL(std::int64_t rank) {
    best.values[rank] = source.values[sorted[rank]];
    best.indices[rank] = source.index_of(sorted[rank]);
  });
}

#define HEADRACE_INSTANTIATE(T)                                                               \
  template void draw_sample(kernel::ThisExecutor&, View<const T>, std::uint64_t, Entries<T>); \
  template void gather(kernel::ThisExecutor&, Source<T>, View<const std::int64_t>, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
