// The GPU's methods for large arrays, on small ones.
#include <fmt/core.h>

#include <typeinfo>

#include "core/primitives/sort/job.hpp"
#include "core/sort/reference.hpp"
#include "support/backends.hpp"

#ifdef HEADRACE_WITH_CUDA

namespace headrace::test {
namespace {

template <Number Key>
void check(GpuExecutor& gpu, const sorting::Tuning& tuning, Keys kind, Order order, const Offsets& offsets,
           bool in_place) {
  using Word = primitives::Word<Key>;
  SCOPED_TRACE(fmt::format("keys of kind {} and type {}, order {}", static_cast<int>(kind),
                           typeid(Key).name(), static_cast<int>(order)));
  const std::int64_t count = offsets.back();
  const std::vector<Key> keys = make_keys<Key>(kind, count);
  const Sorted<Key> expected = reference_sort(keys, order, offsets);
  const Buffer<std::int64_t> segments(gpu, view_of(offsets));
  const SortOptions options{.segments = offsets.size() > 2 ? segments.view() : View<const std::int64_t>()};
  Buffer<Key> input(gpu, view_of(keys));
  Buffer<Key> other(gpu, count);
  Buffer<Key>& output = in_place ? input : other;
  sorting::Job<Word> job{.coding = sorting::Coding<Word>::template of<Key>(order),
                         .keys = sorting::view_as<const Word>(input.view())};

  Buffer<std::int64_t> indices(gpu, count);
  job.indices = indices.view();
  run(gpu, job, options, tuning);
  ASSERT_TRUE(same_bytes(indices.download(), expected.indices));

  job.indices = {};
  job.sorted_keys = sorting::view_as<Word>(output.view());
  run(gpu, job, options, tuning);
  ASSERT_TRUE(same_bytes(output.download(), expected.alone));

  input.upload(view_of(keys));
  job.value_bytes = static_cast<int>(kind) % 2 == 0 ? 4 : 8;
  const std::vector<std::byte> values = make_values(job.value_bytes, count);
  Buffer<std::byte> values_in(gpu, view_of(values));
  Buffer<std::byte> other_values(gpu, values_in.size());
  Buffer<std::byte>& values_out = in_place ? values_in : other_values;
  job.values = values_in.view();
  job.sorted_values = values_out.view();
  run(gpu, job, options, tuning);
  ASSERT_TRUE(same_bytes(output.download(), expected.stable));
  ASSERT_TRUE(same_bytes(values_out.download(), make_values(job.value_bytes, count, expected.indices)));
}

using SortTuningTest = BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(SortTuningTest);

TEST_P(SortTuningTest, SkipsOnlyBitsThatDoNotMatter) {
  int turn = 0;
  for_each_number([&]<class Key>(Key) {
    for (const Keys kind : all_keys) {
      const sorting::Tuning surveyed{
          .longest_merged_array = 0, .least_surveyed_bytes = 0, .most_radix_bits = ++turn % 5 == 0 ? 48 : 64};
      // Enough for a whole tile of the survey, and on a GPU for more than one of CUB's.
      const std::int64_t count = emulated() ? (turn % 4 == 0 ? 4200 : 200) : 20'000;
      check<Key>(context().gpu(), surveyed, kind, Order::ascending, {0, count}, turn % 3 == 0);
      check<Key>(context().gpu(), surveyed, kind, Order::descending, {0, 200}, turn % 3 == 1);
    }
  });
}

TEST_P(SortTuningTest, SortsLongSegmentsAsArrays) {
  constexpr sorting::Tuning short_merges{.longest_merged_segment = 100, .least_surveyed_bytes = 2000};
  const Offsets offsets = offsets_of({7, 101, 0, 100, 6000, 3, 150});
  for (const bool in_place : {false, true}) {
    check<float>(context().gpu(), short_merges, Keys::extremes, Order::descending, offsets, in_place);
    check<std::int64_t>(context().gpu(), short_merges, Keys::ordinary, Order::ascending, offsets, in_place);
  }
}

TEST_P(SortTuningTest, TakesSizesAndIndicesOf64Bits) {
  constexpr sorting::Tuning wide{.longest_merged_array = 0, .least_surveyed_bytes = 0, .most_narrow_keys = 0};
  check<float>(context().gpu(), wide, Keys::extremes, Order::ascending, {0, 6000}, true);
  check<std::int32_t>(context().gpu(), wide, Keys::ordinary, Order::ascending, {0, 6000}, false);
  check<double>(context().gpu(), wide, Keys::any_bits, Order::descending, {0, 6000}, false);
}

}  // namespace
}  // namespace headrace::test

#endif
