// What both devices and all methods share: the hash of a gram, and the step from a place where a gram may
// stand to the patterns that occur there.
//
// A gram is up to 16 bytes of a pattern. A method passes over the text and lets through few places that do
// not hold one. Each is then looked up in a hash table, whose entries name a pattern and where the gram lies
// in it.
#pragma once

#include <cstdint>
#include <cstring>

#include "headrace/core/view.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match::exact {

inline constexpr int longest_gram = 16;

/// Bytes are read eight at a time, with the first in the lowest bits.
using Word = std::uint64_t;
inline constexpr int word_bytes = sizeof(Word);

HEADRACE_HOST_DEVICE constexpr Word in_every_byte(unsigned byte) {
  return 0x0101010101010101ULL * byte;
}

/// The bits of a word's first `count` bytes, for a count that is not negative.
HEADRACE_HOST_DEVICE constexpr Word first_bytes(std::int64_t count) {
  return count >= word_bytes ? ~Word{0} : (Word{1} << (8 * count)) - 1;
}

/// Makes equal the bytes that are equal under the rule.
HEADRACE_HOST_DEVICE constexpr Word folded(Word word, LetterRule rule) {
  if (rule == LetterRule::exact) {
    return word;
  }
  // Sums of seven bits carry into a byte's top bit, and never into the next byte.
  const Word low = word & in_every_byte(0x7f);
  const Word from_a = low + in_every_byte(0x80 - 'a');
  const Word past_z = low + in_every_byte(0x7f - 'z');
  const Word upper = word ^ ((from_a & ~past_z & ~word & in_every_byte(0x80)) >> 2);
  if (rule == LetterRule::ignore_case) {
    return upper;
  }
  const Word from_u = upper ^ in_every_byte('U');
  const Word not_u = ((from_u & in_every_byte(0x7f)) + in_every_byte(0x7f)) | from_u;
  return upper ^ ((~not_u & in_every_byte(0x80)) >> 7);
}

/// A text in the host's memory. Past its end it reads as zeros.
struct HostText {
  const std::uint8_t* bytes = nullptr;
  std::int64_t size = 0;

  Word word(std::int64_t position) const {
    Word word = 0;
    if (position + word_bytes <= size) [[likely]] {
      std::memcpy(&word, bytes + position, word_bytes);
    } else if (position < size) {
      std::memcpy(&word, bytes + position, static_cast<std::size_t>(size - position));
    }
    return word;
  }
};

/// Hashes a gram as four quarters of 32 bits. The top bits of the hash are the good ones.
struct GramHash {
  /// The bits that count: none past the gram's end, and none in which equal letters can differ.
  std::uint32_t masks[4] = {};

  HEADRACE_HOST_DEVICE static constexpr std::uint32_t factor(int quarter) {
    constexpr std::uint32_t factors[4] = {0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU, 0x27d4eb2fU};
    return factors[quarter];
  }

  HEADRACE_HOST_DEVICE std::uint32_t term(int quarter, std::uint32_t bytes) const {
    return (bytes & masks[quarter]) * factor(quarter);
  }

  HEADRACE_HOST_DEVICE std::uint32_t terms(int first_quarter, Word word) const {
    return term(first_quarter, static_cast<std::uint32_t>(word)) +
           term(first_quarter + 1, static_cast<std::uint32_t>(word >> 32));
  }

  template <class Text>
  HEADRACE_HOST_DEVICE std::uint32_t at(const Text& text, std::int64_t position) const {
    return terms(0, text.word(position)) + (masks[2] == 0 ? 0 : terms(2, text.word(position + word_bytes)));
  }
};

/// A gram sets three bits in one word of a Bloom filter. The top of this multiple of its hash says which.
inline constexpr std::uint32_t bloom_factor = 0x2c1b3c6dU;

HEADRACE_HOST_DEVICE constexpr std::uint32_t bloom_bits(std::uint32_t hash) {
  const std::uint32_t mixed = hash * bloom_factor;
  return (1U << (mixed >> 27)) | (1U << ((mixed >> 22) & 31)) | (1U << ((mixed >> 17) & 31));
}

struct PatternPlace {
  std::uint32_t first_word = 0;
  std::int32_t length = 0;
};

/// The folded patterns, each padded with zeros to whole words.
struct Patterns {
  View<const Word> words;
  View<const PatternPlace> places;
  LetterRule rule = LetterRule::exact;

  /// Orders the text from `start` on against a pattern: 0 if that occurs there. The order is that of words.
  template <class Text>
  HEADRACE_HOST_DEVICE int compare(const Text& text, std::int64_t start, std::int32_t pattern) const {
    const PatternPlace place = places[pattern];
    for (std::int64_t done = 0; done < place.length; done += word_bytes) {
      const Word seen = folded(text.word(start + done), rule) & first_bytes(place.length - done);
      const Word wanted = words[place.first_word + done / word_bytes];
      if (seen != wanted) {
        return seen < wanted ? -1 : 1;
      }
    }
    return 0;
  }
};

/// The patterns of one length that have one gram at one offset. They are sorted, so however many they are,
/// they are searched and not tried in turn.
struct alignas(16) Entry {
  /// The gram's hash, mixed with a few bytes more of the pattern: the witness. That turns away most places
  /// that have only the gram, without a look at the pattern.
  std::uint32_t check = 0;
  std::int32_t witness = 0;  ///< From the gram.
  std::int32_t offset = 0;   ///< Of the gram in the pattern.
  std::uint32_t first = 0;   ///< Of its members, which end where the next entry's begin.
};

/// The occurrences that a scan wants are those whose last byte is in [first, last).
struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

struct GramTable {
  Patterns patterns;
  GramHash hash;
  View<const std::uint32_t> buckets;  ///< Where the entries of each begin, and then where the last's end.
  View<const Entry> entries;
  View<const std::int32_t> members;
  int bucket_shift = 0;

  /// A witness is as long as the gram, or one word.
  HEADRACE_HOST_DEVICE std::uint32_t check_of(std::uint32_t gram, Word witness) const {
    return gram ^ (hash.terms(0, witness) >> 1);
  }

  /// Whether an entry can have a wanted occurrence with its gram, of this hash, at `place`.
  template <class Text>
  HEADRACE_HOST_DEVICE bool screen(const Text& text, std::int64_t place, std::uint32_t gram,
                                   std::int64_t entry, Range wanted) const {
    const auto witness = static_cast<std::uint64_t>(place + entries[entry].witness);
    const auto last = static_cast<std::uint64_t>(wanted.last);
    // One that is outside the text may give either answer.
    return check_of(gram, text.word(static_cast<std::int64_t>(witness < last ? witness : 0))) ==
           entries[entry].check;
  }

  /// Reports those occurrences. Stops, and returns false, when `report` does.
  template <class Text, class Report>
  HEADRACE_HOST_DEVICE bool confirm(const Text& text, std::int64_t place, std::int64_t entry, Range wanted,
                                    const Report& report) const {
    const std::int64_t first = entries[entry].first;
    const View<const std::int32_t> own = members.subview(first, entries[entry + 1].first - first);
    const std::int64_t start = place - entries[entry].offset;
    const std::int64_t end = start + patterns.places[own[0]].length;
    if (start < 0 || end <= wanted.first || end > wanted.last) {
      return true;
    }
    for (std::int64_t equal = first_possible(text, start, own);
         equal < own.size() && patterns.compare(text, start, own[equal]) == 0; ++equal) {
      if (!report(Occurrence{.end = static_cast<std::int32_t>(end), .pattern = own[equal]})) {
        return false;
      }
    }
    return true;
  }

  /// The first of some sorted patterns that is not below the text, or else the last.
  template <class Text>
  HEADRACE_HOST_DEVICE std::int64_t first_possible(const Text& text, std::int64_t start,
                                                   View<const std::int32_t> sorted) const {
    std::int64_t low = 0;
    std::int64_t high = sorted.size() - 1;
    while (low < high) {
      const std::int64_t middle = (low + high) / 2;
      if (patterns.compare(text, start, sorted[middle]) > 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

}  // namespace headrace::seq::match::exact
