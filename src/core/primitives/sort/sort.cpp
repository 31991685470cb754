// The public sorting functions check their arguments, and hand a device a Job on the keys' bits.
#include "headrace/core/sort.hpp"

#include <cstring>
#include <string>
#include <string_view>

#include "core/primitives/checks.hpp"
#include "core/primitives/sort/cpu_team.hpp"
#include "core/primitives/sort/gather.hpp"
#include "core/primitives/sort/job.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::sorting {
namespace {

using primitives::Argument;

void check_output(std::string_view function, const Argument& input, const Argument& output,
                  const SortOptions& options) {
  const Argument segments("segments", options.segments);
  primitives::require_same_size(function, input, output);
  primitives::require_same_or_apart(function, input, output);
  primitives::require_whole_elements(function, segments);
  primitives::require_apart(function, segments, output);
}

void refuse_quicksort(std::string_view function, const SortOptions& options) {
  if (options.algorithm == SortAlgorithm::quick) {
    throw InputError(std::string(function) +
                     ": the algorithm 'quick' sorts only keys, without values, indices or segments");
  }
}

template <Number Key>
Job<primitives::Word<Key>> job_for(View<const Key> keys, View<Key> sorted_keys, Order order) {
  using Word = primitives::Word<Key>;
  return {.coding = Coding<Word>::template of<Key>(order),
          .keys = view_as<const Word>(keys),
          .sorted_keys = view_as<Word>(sorted_keys)};
}

template <class Word>
void run_on(Executor& executor, const Job<Word>& job, const SortOptions& options) {
  executor.cancellation().throw_if_requested();
  kernel::dispatch(executor, [&](auto& device) { run(device, job, options); });
}

/// Values of 4 or 8 aligned bytes travel with their keys. Others are fetched by index afterwards.
template <class Word>
void run_with_values(Executor& executor, Job<Word> job, View<const std::byte> values, std::size_t value_bytes,
                     View<std::byte> sorted_values, const SortOptions& options) {
  const bool aligned = common_alignment(values.data(), sorted_values.data(), value_bytes) == value_bytes;
  if (values.empty() || (aligned && (value_bytes == 4 || value_bytes == 8))) {
    job.value_bytes = static_cast<int>(value_bytes);
    job.values = values;
    job.sorted_values = sorted_values;
    run_on(executor, job, options);
    return;
  }
  Buffer<std::int64_t> indices(executor, job.size());
  const Buffer<std::byte> copy = set_apart(executor, values, sorted_values);
  job.indices = indices.view();
  run_on(executor, job, options);
  kernel::dispatch(executor, [&](auto& device) { gather(device, values, indices.view(), sorted_values); });
}

}  // namespace

void copy_bytes(Executor& executor, View<const std::byte> from, View<std::byte> to) {
  if (from.empty() || from.data() == to.data()) {
    return;
  }
  if (executor.on_gpu()) {
    executor.copy(to.data(), from.data(), from.size());
    return;
  }
  Team(dynamic_cast<CpuExecutor&>(executor))
      .for_chunks(from.size(), [&](std::int64_t begin, std::int64_t end) {
        std::memcpy(&to[begin], &from[begin], end - begin);
      });
}

}  // namespace headrace::sorting

namespace headrace {

template <Number Key>
void sort(Executor& executor, InputView<Key> keys, View<Key> sorted, const SortOptions& options) {
  sorting::check_output("sort", {"keys", keys}, {"sorted", sorted}, options);
  if (!options.segments.empty()) {
    sorting::refuse_quicksort("sort", options);
  }
  sorting::run_on(executor, sorting::job_for(keys, sorted, options.order), options);
}

template <Number Key>
void sort_pairs_bytes(Executor& executor, InputView<Key> keys, View<const std::byte> values,
                      std::size_t value_bytes, View<Key> sorted_keys, View<std::byte> sorted_values,
                      const SortOptions& options) {
  constexpr std::string_view function = "sort_pairs";
  const primitives::Argument keys_in("keys", keys);
  const primitives::Argument keys_out("sorted_keys", sorted_keys);
  const primitives::Argument values_in("values", values, value_bytes);
  const primitives::Argument values_out("sorted_values", sorted_values, value_bytes);
  primitives::require_same_size(function, keys_in, values_in);
  sorting::check_output(function, keys_in, keys_out, options);
  sorting::check_output(function, values_in, values_out, options);
  primitives::require_apart(function, keys_out, values_in);
  primitives::require_apart(function, values_out, keys_in);
  primitives::require_apart(function, keys_out, values_out);
  sorting::refuse_quicksort(function, options);
  sorting::run_with_values(executor, sorting::job_for(keys, sorted_keys, options.order), values, value_bytes,
                           sorted_values, options);
}

template <Number Key>
void argsort(Executor& executor, View<const Key> keys, View<std::int64_t> indices,
             const SortOptions& options) {
  primitives::require_apart("argsort", {"keys", keys}, {"indices", indices});
  sorting::check_output("argsort", {"keys", keys}, {"indices", indices}, options);
  sorting::refuse_quicksort("argsort", options);
  auto job = sorting::job_for<Key>(keys, {}, options.order);
  job.indices = indices;
  sorting::run_on(executor, job, options);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_INSTANTIATE(Key)                                                                    \
  template void sort<Key>(Executor&, InputView<Key>, View<Key>, const SortOptions&);                 \
  template void sort_pairs_bytes<Key>(Executor&, InputView<Key>, View<const std::byte>, std::size_t, \
                                      View<Key>, View<std::byte>, const SortOptions&);               \
  template void argsort<Key>(Executor&, View<const Key>, View<std::int64_t>, const SortOptions&);
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace
