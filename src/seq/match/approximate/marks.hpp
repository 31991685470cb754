// What a filter hands to the verification: a bit for each pattern and each cell of 16 bytes in which it may
// end. However many pieces point at a place it is verified once, and no flood can overflow a bitmap.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/integers.hpp"
#include "headrace/core/view.hpp"

namespace headrace::seq::match::approximate {

inline constexpr int cell_bytes = 16;
inline constexpr int cells_per_word = 32;
inline constexpr int bytes_per_word = cell_bytes * cells_per_word;

/// Some letters of a pattern. In each occurrence, one of the pattern's pieces has at most its `errors`.
struct Piece {
  std::int32_t member = 0;  ///< The pattern's place in its group.
  std::int32_t tail = 0;    ///< How many of the pattern's letters follow.
  std::int32_t slack = 0;   ///< How far gaps among those can move the pattern's end.
  std::int16_t length = 0;
  std::int16_t errors = 0;
};

/// For the occurrences of one group's patterns whose last bytes are in [first, last) of the text.
struct Marks {
  std::int32_t first = 0;
  std::int32_t last = 0;
  std::int32_t words_per_member = 0;
  std::uint32_t* words = nullptr;  ///< All zero before a filter runs.
  std::uint32_t* queue = nullptr;  ///< The indices of the words that are not zero.
  std::uint32_t* queued = nullptr;

  /// Where the first cell starts.
  HEADRACE_HOST_DEVICE std::int32_t origin() const { return first - first % cell_bytes; }

  /// The start of the first cell in which a piece can matter, if it ends up to `lead` before its pattern.
  std::int32_t filter_start(std::int32_t lead) const {
    return std::max(first - lead, 0) / cell_bytes * cell_bytes;
  }
};

/// Marks for as much of [first, last) as `words` words can cover, which must be one or more for each member.
inline Marks marks_for(std::int64_t first, std::int64_t last, std::int64_t members, std::int64_t words) {
  Marks marks{.first = static_cast<std::int32_t>(first)};
  marks.last = static_cast<std::int32_t>(std::min(last, marks.origin() + words / members * bytes_per_word));
  marks.words_per_member = ceil_div(marks.last - marks.origin(), bytes_per_word);
  return marks;
}

HEADRACE_HOST_DEVICE inline void set_marks(const Marks& marks, std::uint32_t index, std::uint32_t cells) {
#ifdef __CUDA_ARCH__
  if (atomicOr(marks.words + index, cells) == 0) {
    marks.queue[atomicAdd(marks.queued, 1U)] = index;
  }
#else
  if (marks.words[index] == 0) {
    marks.queue[(*marks.queued)++] = index;
  }
  marks.words[index] |= cells;
#endif
}

/// Notes that the piece may have its last byte in [from, to) of the text.
HEADRACE_HOST_DEVICE inline void mark(const Marks& marks, const Piece& piece, std::int64_t from,
                                      std::int64_t to) {
  const auto first = std::max<std::int64_t>(from + piece.tail - piece.slack, marks.first);
  const auto last = std::min<std::int64_t>(to + piece.tail + piece.slack, marks.last);
  if (first >= last) {
    return;
  }
  const auto first_cell = static_cast<std::uint32_t>(first - marks.origin()) / cell_bytes;
  const auto last_cell = static_cast<std::uint32_t>(last - 1 - marks.origin()) / cell_bytes;
  const auto row = static_cast<std::uint32_t>(piece.member * marks.words_per_member);
  std::uint32_t word = first_cell / cells_per_word;
  std::uint32_t cells = ~0U << (first_cell % cells_per_word);
  for (; word < last_cell / cells_per_word; ++word) {
    set_marks(marks, row + word, cells);
    cells = ~0U;
  }
  set_marks(marks, row + word, cells & (~0U >> (cells_per_word - 1 - last_cell % cells_per_word)));
}

}  // namespace headrace::seq::match::approximate
