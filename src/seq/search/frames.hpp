// The ways of reading a stretch of a record: as it is, on its other strand, or translated.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "headrace/seq/genetic_code.hpp"

namespace headrace::seq::scan {

/// Where scored letters lie in their record: letter i covers it from `position(i)` to `position(i + 1)`.
struct Placement {
  std::int64_t origin = 0;
  std::int32_t step = 1;  ///< 3 if translated, and negative on the reverse strand.

  std::int64_t position(std::int64_t letter) const { return origin + letter * step; }
  bool reverse() const { return step < 0; }

  /// Breaks ties within a record. The windows of one frame come in the order in which it is read, so the
  /// first with the best score holds the alignment that `align` would find in the whole frame, wherever the
  /// cuts are.
  auto rank() const { return std::tuple(reverse(), origin % step, reverse() ? -origin : origin); }

  /// BLAST's number for a translated frame.
  int frame(std::int64_t record_length) const {
    return static_cast<int>(reverse() ? -1 - (record_length - origin) % 3 : 1 + origin % 3);
  }
};

struct Frame {
  std::string_view letters;
  Placement placement;
};

/// A strand's three frames have this many amino acids in all.
constexpr std::int64_t letters_in_three_frames(std::int64_t bases) {
  return bases > 2 ? bases - 2 : 0;
}

/// Frame 0, 1 or 2 of the forward strand, or 3, 4 or 5 of the other, of bases that lie at `offset` in their
/// record. Its letters go to `room`.
inline Frame translate_frame(const GeneticCode& code, std::string_view bases, std::int64_t offset, int frame,
                             char* room) {
  const std::int64_t skipped = std::min<std::int64_t>(frame % 3, std::ssize(bases));
  const std::string_view letters(room, (bases.size() - skipped) / 3);
  if (frame < 3) {
    code.translate_forward(bases.substr(skipped), room);
    return {.letters = letters, .placement = {.origin = offset + skipped, .step = 3}};
  }
  code.translate_reverse(bases.substr(0, bases.size() - skipped), room);
  return {.letters = letters, .placement = {.origin = offset + std::ssize(bases) - skipped, .step = -3}};
}

}  // namespace headrace::seq::scan
