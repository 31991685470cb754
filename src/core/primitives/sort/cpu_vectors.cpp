#include "core/primitives/sort/cpu_vectors.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/sort/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::sorting::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Up to here counting beats vqsort, which takes a while to start.
template <class Word>
constexpr int most_counted = sizeof(Word) == 4 ? 128 : 96;
constexpr int most_lanes = 16;

/// Counts the words that are lower than each of those from `first` on, for as many vectors as there are
/// `steps`. The counts are arguments because scalable vectors cannot be put in an array.
template <class Tag, class Lane, int... steps>
HWY_INLINE void count_lower(Tag tag, View<const Lane> words, int first, Lane* places,
                            std::integer_sequence<int, steps...> /*steps*/) {
  const auto at = [&](int step) HWY_ATTR { return first + (step * hn::Lanes(tag)); };
  const auto run = [&](auto... lower) HWY_ATTR {
    for (const Lane word : words) {
      const auto other = hn::Set(tag, word);
      ((lower = hn::Sub(lower, hn::VecFromMask(tag, hn::Lt(other, hn::Load(tag, words.data() + at(steps)))))),
       ...);
    }
    (hn::Store(lower, tag, places + at(steps)), ...);
  };
  run((static_cast<void>(steps), hn::Zero(tag))...);
}

/// A key's place is the number of lower ones, which is counted for a vector of keys at a time.
template <class Word>
void sort_by_counting(const Coding<Word> coding, View<const Word> keys, View<Word> sorted) {
  // Before AVX-512 only signed lanes can be compared.
  using Lane = std::make_signed_t<Word>;
  const hn::CappedTag<Lane, most_lanes> tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  const int count = static_cast<int>(keys.size());
  HWY_ALIGN Lane words[most_counted<Word> + most_lanes];
  HWY_ALIGN Lane places[most_counted<Word>];
  Word originals[most_counted<Word>];
  Lane equals[most_counted<Word>];
  hn::StoreU(hn::Zero(tag), tag, words + count);
  for (int index = 0; index < count; ++index) {
    originals[index] = keys[index];
    equals[index] = 0;
    words[index] = static_cast<Lane>(coding.encode(keys[index]) ^ Coding<Word>::sign);
  }
  const View<const Lane> all(words, count);
  int first = 0;
  for (; count - first > 3 * lanes; first += 4 * lanes) {
    count_lower(tag, all, first, places, std::make_integer_sequence<int, 4>());
  }
  if (count - first > lanes) {
    count_lower(tag, all, first, places, std::make_integer_sequence<int, 2>());
    first += 2 * lanes;
  }
  if (count > first) {
    count_lower(tag, all, first, places, std::make_integer_sequence<int, 1>());
  }
  for (int index = 0; index < count; ++index) {
    sorted[places[index] + equals[places[index]]++] = originals[index];
  }
}

// The plain loops below are vectorised by the compiler, for each target.

template <class Word>
void sort_keys(const Coding<Word> coding, View<const Word> keys, View<Word> sorted) {
  if (keys.size() <= most_counted<Word>) {
    sort_by_counting(coding, keys, sorted);
    return;
  }
  if (keys.data() != sorted.data()) {
    for (std::int64_t index = 0; index < keys.size(); ++index) {
      sorted[index] = coding.encode(keys[index]);
    }
  } else if (!coding.changes_nothing()) {
    for (Word& word : sorted) {
      word = coding.encode(word);
    }
  }
  hwy::Sorter()(sorted.data(), sorted.size(), hwy::SortAscending());
  if (!coding.changes_nothing()) {
    for (Word& word : sorted) {
      word = coding.decode(word);
    }
  }
}

template <class Word>
void cells_of(const Coding<Word> coding, const Grid<Word> grid, View<const Word> keys, std::uint16_t* cells) {
  for (std::int64_t index = 0; index < keys.size(); ++index) {
    cells[index] = grid.cell_of(coding.encode(keys[index]));
  }
}

// Highway dispatches to functions, not to templates.
constexpr auto& sort_keys_32 = sort_keys<std::uint32_t>;
constexpr auto& sort_keys_64 = sort_keys<std::uint64_t>;
constexpr auto& cells_of_32 = cells_of<std::uint32_t>;
constexpr auto& cells_of_64 = cells_of<std::uint64_t>;

}  // namespace
}  // namespace headrace::sorting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::sorting {

HWY_EXPORT(sort_keys_32);
HWY_EXPORT(sort_keys_64);
HWY_EXPORT(cells_of_32);
HWY_EXPORT(cells_of_64);

template <class Word>
void find_cells(const Coding<Word>& coding, const Grid<Word>& grid, View<const Word> keys,
                std::uint16_t* cells) {
  if constexpr (sizeof(Word) == 4) {
    HWY_DYNAMIC_DISPATCH(cells_of_32)(coding, grid, keys, cells);
  } else {
    HWY_DYNAMIC_DISPATCH(cells_of_64)(coding, grid, keys, cells);
  }
}

template <class Word>
void sort_on_one_thread(const Coding<Word>& coding, View<const Word> keys, View<Word> sorted) {
  if constexpr (sizeof(Word) == 4) {
    HWY_DYNAMIC_DISPATCH(sort_keys_32)(coding, keys, sorted);
  } else {
    HWY_DYNAMIC_DISPATCH(sort_keys_64)(coding, keys, sorted);
  }
}

template void find_cells(const Coding<std::uint32_t>&, const Grid<std::uint32_t>&, View<const std::uint32_t>,
                         std::uint16_t*);
template void find_cells(const Coding<std::uint64_t>&, const Grid<std::uint64_t>&, View<const std::uint64_t>,
                         std::uint16_t*);
template void sort_on_one_thread(const Coding<std::uint32_t>&, View<const std::uint32_t>,
                                 View<std::uint32_t>);
template void sort_on_one_thread(const Coding<std::uint64_t>&, View<const std::uint64_t>,
                                 View<std::uint64_t>);

}  // namespace headrace::sorting
#endif
