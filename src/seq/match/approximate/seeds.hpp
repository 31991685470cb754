// The filter whose time hardly grows with the number of patterns. A table lists every way in which the last
// few bytes of a text can spell a piece within its errors, and the text is looked up at each place.
//
// A key holds the codes of the last 16 bytes, the latest in its lowest two bits.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/core/view.hpp"
#include "seq/match/approximate/letter_table.hpp"
#include "seq/match/approximate/marks.hpp"

namespace headrace::seq::match::approximate {

inline constexpr int key_letters = 16;
inline constexpr int shortest_seed = 10;  ///< A bit for each string of this length fits a fast cache.
inline constexpr int longest_seed = 13;
inline constexpr int most_seed_errors = 3;
inline constexpr int presence_words = (1 << (2 * shortest_seed)) / 32;

struct Seed {
  std::uint32_t key;
  std::uint32_t piece : 28;
  std::uint32_t unused_letters : 4;  ///< Of the key's oldest.
};

struct SeedTable {
  std::vector<std::uint32_t> presence;       ///< A bit for the last `shortest_seed` letters of each seed.
  std::vector<std::uint32_t> bucket_starts;  ///< By a key's lowest bits, and last the number of seeds.
  std::vector<Seed> seeds;
};

/// `letters` has those of each piece.
SeedTable make_seed_table(std::span<const Piece> pieces, std::span<const std::string_view> letters,
                          const LetterTable& table, Metric metric);

/// A table and its pieces, in the memory of the device that uses them.
struct SeedLookup {
  View<const std::uint32_t> presence;
  View<const std::uint32_t> bucket_starts;
  View<const Seed> seeds;
  View<const Piece> pieces;
};

/// The codes of four bytes, of which the lowest comes first in the text.
HEADRACE_HOST_DEVICE inline std::uint32_t pack_codes(std::uint32_t bytes) {
  // The product brings the four codes together in its top byte, and nothing else reaches that far.
  constexpr std::uint32_t gather = 1U << 30 | 1U << 20 | 1U << 10 | 1U;
  return ((bytes >> 1) & 0x03030303U) * gather >> 24;
}

/// Marks for each piece that has a seed whose last byte is at `place`.
HEADRACE_HOST_DEVICE inline void mark_seeds(const SeedLookup& lookup, const Marks& marks, std::uint32_t key,
                                            std::int64_t place) {
  const std::int64_t bucket = key & (lookup.bucket_starts.size() - 2);
  const std::uint32_t end = lookup.bucket_starts[bucket + 1];
  for (std::uint32_t index = lookup.bucket_starts[bucket]; index < end; ++index) {
    const Seed seed = lookup.seeds[index];
    if ((seed.key ^ key) << (2 * seed.unused_letters) == 0) {
      mark(marks, lookup.pieces[seed.piece], place, place + 1);
    }
  }
}

}  // namespace headrace::seq::match::approximate
