#include "core/primitives/sort/cpu_vectors.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/sort/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::sorting::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Up to here counting beats vqsort, which asks the system for a seed on every call.
template <class Word>
constexpr int most_counted = 512 / sizeof(Word);

/// A key's place is the number of lower ones, which is counted for a vector of keys at a time.
template <class Word>
void sort_by_counting(const Coding<Word> coding, View<const Word> keys, View<Word> sorted) {
  // Before AVX-512 only signed lanes can be compared.
  using Lane = std::make_signed_t<Word>;
  const hn::CappedTag<Lane, 16> tag;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  const int count = static_cast<int>(keys.size());
  HWY_ALIGN Lane words[most_counted<Word> + 16];
  HWY_ALIGN Lane places[most_counted<Word>];
  Word originals[most_counted<Word>];
  hn::StoreU(hn::Zero(tag), tag, words + count);
  for (int index = 0; index < count; ++index) {
    originals[index] = keys[index];
    words[index] = static_cast<Lane>(coding.encode(keys[index]) ^ Coding<Word>::sign);
  }
  for (int first = 0; first < count; first += lanes) {
    const auto own = hn::Load(tag, words + first);
    auto lower = hn::Zero(tag);
    for (int other = 0; other < count; ++other) {
      lower = hn::Sub(lower, hn::VecFromMask(tag, hn::Lt(hn::Set(tag, words[other]), own)));
    }
    hn::Store(lower, tag, places + first);
  }
  std::array<std::uint8_t, most_counted<Word>> equals{};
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
