// The CPU's filters.
//
// For lanes, the text is cut into as many segments as a vector has bytes, and transposed:
//
//     row r:  [ byte r of segment 0 | byte r of segment 1 | ... ]
//
// One piece at a time then runs down the rows, through all segments at once, so that a single pattern fills
// the vectors as well as a thousand do. Byte shuffles look its masks up by the rows' nibbles.
//
// For seeds, a vector holds the keys of neighbouring places, and gathers their bits of presence.
#include "seq/match/approximate/cpu_filters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "headrace/core/integers.hpp"

// Vectors whose size is unknown cannot be held in arrays.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/match/approximate/cpu_filters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "seq/match/approximate/cpu_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::match::approximate::HWY_NAMESPACE {
namespace {

/// Copies the cell at `place`, with `\n` for what lies outside the text.
HWY_INLINE void copy_cell(std::string_view text, std::int64_t place, void* cell) {
  if (place >= 0 && place + cell_bytes <= std::ssize(text)) {
    std::memcpy(cell, text.data() + place, cell_bytes);
    return;
  }
  std::memset(cell, '\n', cell_bytes);
  if (place >= 0 && place < std::ssize(text)) {
    std::memcpy(cell, text.data() + place, text.size() - place);
  }
}

void mark_everything(const Group& group, const Marks& marks) {
  for (std::int32_t member = 0; member < std::ssize(group.members); ++member) {
    mark(marks, {.member = member}, marks.first, marks.last);
  }
}

#if HWY_TARGET == HWY_SCALAR

/// Without vectors, lanes would be no faster than the verification.
void run_lanes(Executor& /*cpu*/, std::string_view /*text*/, const Group& group, Metric /*metric*/,
               const Marks& marks, Buffer<std::uint8_t>& /*scratch*/) {
  mark_everything(group, marks);
}

#else

struct Tile {
  const std::uint8_t* rows;
  std::int64_t start;    ///< Of the first segment.
  std::int64_t segment;  ///< Its length.
  int run_up;            ///< How many rows come before those of the segments.
};

Tile transpose(Executor& cpu, std::string_view text, std::int64_t start, std::int64_t end, int run_up,
               Buffer<std::uint8_t>& scratch) {
  const std::int64_t segment = round_up(ceil_div(end - start, segments), cell_bytes);
  const std::int64_t rows = run_up + segment;
  if (scratch.size() < rows * segments) {
    scratch = {};
    scratch = Buffer<std::uint8_t>(cpu, rows * segments);
  }
  std::uint8_t* const tile = scratch.data();
  // Each square of 16 rows by 16 segments is first filled with a cell of each segment, and then turned.
  for (int index = 0; index < segments; ++index) {
    const int row_in_square = index % cell_bytes;
    for (std::int64_t row = 0; row < rows; row += cell_bytes) {
      copy_cell(text, start + index * segment + row - run_up,
                tile + (row + row_in_square) * segments + index - row_in_square);
    }
  }
  for (std::int64_t row = 0; row < rows; row += cell_bytes) {
    turn_squares(tile + row * segments);
  }
  return {.rows = tile, .start = start, .segment = segment, .run_up = run_up};
}

template <class Automaton>
void run_piece(const Tile& tile, const Piece& piece, const LaneMasks& masks, const Marks& marks) {
  using Lane = typename Automaton::Lane;
  const MaskLookup<Lane> lookup(masks);
  std::array<Automaton, sizeof(Lane)> automata;
  for (Automaton& automaton : automata) {
    automaton.start(piece.errors);
  }
  const std::uint8_t* row = tile.rows;
  for (std::int64_t offset = -tile.run_up; offset < tile.segment; offset += cell_bytes) {
    for (int step = 0; step < cell_bytes; ++step, row += segments) {
      const auto equal = lookup(row);
      HWY_UNROLL(8)
      for (std::size_t part = 0; part < automata.size(); ++part) {
        automata[part].advance(equal[part]);
      }
    }
    HWY_UNROLL(8)
    for (std::size_t part = 0; part < automata.size(); ++part) {
      for (std::uint64_t lanes = automata[part].take_matches(); HWY_UNLIKELY(lanes != 0) && offset >= 0;
           lanes &= lanes - 1) {
        const std::int64_t place =
            tile.start + segment_of<Lane>(part, std::countr_zero(lanes)) * tile.segment + offset;
        mark(marks, piece, place, place + cell_bytes);
      }
    }
  }
}

template <class Lane>
void run_pieces(const Tile& tile, const Group& group, Metric metric, const Marks& marks) {
  const auto run = metric == Metric::edit ? run_piece<EditLanes<Lane>> : run_piece<HammingLanes<Lane>>;
  for (std::size_t index = 0; index < group.pieces.size(); ++index) {
    run(tile, group.pieces[index], group.lane_masks[index], marks);
  }
}

void run_lanes(Executor& cpu, std::string_view text, const Group& group, Metric metric, const Marks& marks,
               Buffer<std::uint8_t>& scratch) {
  const int bits = lane_bits(group.filter);
  const Tile tile = transpose(cpu, text, marks.filter_start(group.lead), marks.last, bits, scratch);
  if (bits == 16) {
    run_pieces<std::uint16_t>(tile, group, metric, marks);
  } else if (bits == 32) {
    run_pieces<std::uint32_t>(tile, group, metric, marks);
  } else {
    run_pieces<std::uint64_t>(tile, group, metric, marks);
  }
}

#endif

HWY_INLINE std::uint32_t key_of_cell(std::string_view text, std::int64_t place) {
  std::array<std::uint32_t, cell_bytes / 4> words;
  copy_cell(text, place, words.data());
  return pack_codes(words[0]) << 24 | pack_codes(words[1]) << 16 | pack_codes(words[2]) << 8 |
         pack_codes(words[3]);
}

/// A bit for each place of a cell at which a seed may end.
HWY_INLINE std::uint32_t present_in_cell(const std::uint32_t* presence, std::uint32_t before,
                                         std::uint32_t key) {
  const hn::CappedTag<std::uint32_t, key_letters> tag;
  const hn::RebindToSigned<decltype(tag)> signed_tag;
  const auto older = hn::Set(tag, before << 2);
  const auto newer = hn::Set(tag, key);
  std::uint32_t places = 0;
  HWY_UNROLL(4)
  for (std::uint32_t first = 0; first < key_letters; first += hn::MaxLanes(tag)) {
    const auto shifts = hn::ShiftLeft<1>(hn::Iota(tag, first));
    const auto keys = hn::Or(hn::Shl(older, shifts), hn::Shr(newer, hn::Sub(hn::Set(tag, 30), shifts)));
    const auto indices = hn::And(hn::ShiftRight<5>(keys), hn::Set(tag, presence_words - 1));
    const auto words = hn::GatherIndex(tag, presence, hn::BitCast(signed_tag, indices));
    const auto bits = hn::Shr(words, hn::And(keys, hn::Set(tag, 31)));
    places |= static_cast<std::uint32_t>(bits_of(tag, hn::TestBit(bits, hn::Set(tag, 1)))) << first;
  }
  return places;
}

void run_seeds(std::string_view text, const Group& group, const Marks& marks) {
  const SeedLookup lookup{.presence = view_of(group.seeds.presence),
                          .bucket_starts = view_of(group.seeds.bucket_starts),
                          .seeds = view_of(group.seeds.seeds),
                          .pieces = view_of(group.pieces)};
  struct Cell {
    std::uint64_t keys;  // At the end of the cell before, and at its own.
    std::int32_t place;
    std::uint32_t present;
  };
  std::array<Cell, 256> cells;
  std::int64_t place = marks.filter_start(group.lead);
  std::uint32_t key = key_of_cell(text, place - cell_bytes);
  while (place < marks.last) {
    // The cells are collected without a branch, which would be mispredicted and hold up the gathers.
    const auto end = std::min<std::int64_t>(place + std::ssize(cells) * cell_bytes, marks.last);
    std::size_t count = 0;
    for (; place < end; place += cell_bytes) {
      const std::uint32_t before = key;
      key = key_of_cell(text, place);
      const std::uint32_t present = present_in_cell(lookup.presence.data(), before, key);
      cells[count] = {.keys = std::uint64_t{before} << 32 | key,
                      .place = static_cast<std::int32_t>(place),
                      .present = present};
      count += present != 0 ? 1 : 0;
    }
    for (const Cell& cell : std::span(cells).first(count)) {
      for (std::uint32_t present = cell.present; present != 0; present &= present - 1) {
        const int index = std::countr_zero(present);
        mark_seeds(lookup, marks, static_cast<std::uint32_t>(cell.keys >> (30 - 2 * index)),
                   std::int64_t{cell.place} + index);
      }
    }
  }
}

void run_filter(Executor& cpu, std::string_view text, const Group& group, Metric metric, const Marks& marks,
                Buffer<std::uint8_t>& scratch) {
  if (group.filter == Filter::none) {
    mark_everything(group, marks);
  } else if (group.filter == Filter::seeds) {
    run_seeds(text, group, marks);
  } else {
    run_lanes(cpu, text, group, metric, marks, scratch);
  }
}

}  // namespace
}  // namespace headrace::seq::match::approximate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::match::approximate {
namespace {

HWY_EXPORT(run_filter);

}  // namespace

void filter_on_cpu(Executor& cpu, std::string_view text, const Group& group, Metric metric,
                   const Marks& marks, Buffer<std::uint8_t>& scratch) {
  HWY_DYNAMIC_DISPATCH(run_filter)(cpu, text, group, metric, marks, scratch);
}

}  // namespace headrace::seq::match::approximate
#endif
