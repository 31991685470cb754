// The vectorised steps of a sort on the CPU, each for one thread.
#pragma once

#include <cstdint>

#include "core/primitives/sort/coding.hpp"

namespace headrace::sorting {

/// Equal cells over the words from `low` on, numbered from 1. Cell 0 has all lower words, and `last` all
/// that the others do not reach.
template <class Word>
struct Grid {
  Word low = 0;
  int shift = 0;
  Word last = 1;

  std::uint16_t cell_of(Word word) const {
    const Word step = (word - low) >> shift;
    const Word cell = (step < last - 1 ? step : last - 1) + 1;
    return static_cast<std::uint16_t>(word < low ? 0 : cell);
  }
};

template <class Word>
void find_cells(const Coding<Word>& coding, const Grid<Word>& grid, View<const Word> keys,
                std::uint16_t* cells);

/// `sorted` may be `keys`.
template <class Word>
void sort_on_one_thread(const Coding<Word>& coding, View<const Word> keys, View<Word> sorted);

}  // namespace headrace::sorting
