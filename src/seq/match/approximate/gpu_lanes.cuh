// The GPU's filter with lanes. A thread runs a pack of pieces through a segment of the text:
//
//     block (pack p, segments s .. s+127)        shared memory: for each nibble, the pack's masks
//     thread:  [ word | word | word | word ]     a word holds two lanes of 16 bits, or one wider lane
//
// One 16-byte load from shared memory serves a step of the whole pack, and the blocks of one stretch of the
// text are neighbours, so that it comes from device memory once. The integer pipe sets the pace: a step of a
// word takes it seven logical operations, one permutation and half an AND. Sums, shifts and the unpacking of
// the text go to the multiply-add pipe.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "headrace/kernel/cuda.cuh"
#include "seq/match/approximate/plan.hpp"

namespace headrace::seq::match::approximate {

inline constexpr int lane_threads = 128;

template <int lane_width>
struct Lanes {
  static constexpr int bits = lane_width;
  static constexpr int per_word = bits == 16 ? 2 : 1;
  using Word = std::conditional_t<bits == 64, std::uint64_t, std::uint32_t>;

  static __device__ __forceinline__ Word add(Word left, Word right) {
    if constexpr (per_word == 2) {
      return __vadd2(left, right);
    } else {
      return left + right;
    }
  }

  static __device__ __forceinline__ std::uint32_t high_half(Word word) {
    return static_cast<std::uint32_t>(word >> (8 * sizeof(Word) - 32));
  }
};

/// Four bytes that are -1 or 0, for bits 15 and 31 of one word and then of the other.
__device__ __forceinline__ int spread_signs(std::uint32_t first, std::uint32_t second) {
#ifdef __CUDA_ARCH__
  int signs = 0;
  asm("prmt.b32 %0, %1, %2, 0xfdb9;" : "=r"(signs) : "r"(first), "r"(second));
  return signs;
#else
  return static_cast<int>(((__byte_perm(first, second, 0x7531) >> 7) & 0x01010101U) * 0xffU);
#endif
}

/// Myers' algorithm, as in Block::advance. Like the next, it starts as if the text before could be anything.
template <int lane_width>
class EditWord : public Lanes<lane_width> {
  using Base = Lanes<lane_width>;
  // The lanes' distances share one number, in fields whose top bit is set while the errors are exceeded.
  static constexpr int field = lane_width == 16 ? 6 : 8;
  static constexpr int weights = lane_width == 16 ? 0x4001c0ff : 0x0100ff00;

 public:
  using typename Base::Word;

  static __device__ std::uint32_t flag(int lane) { return 1U << (field * (lane + 1) - 1); }

  __device__ void allow(int lane, int errors) {
    distances_ += static_cast<int>(flag(lane)) - ((errors + 1) << (field * lane));
  }

  /// The result has the flag of each lane that does not match here.
  __device__ __forceinline__ std::uint32_t advance(Word equal) {
    const Word vertical = equal | minus_;
    const Word horizontal = (Base::add(equal & plus_, plus_) ^ plus_) | equal;
    const Word rises = minus_ | ~(horizontal | plus_);
    const Word falls = plus_ & horizontal;
    const Word rises_above = Base::add(rises, rises);
    plus_ = Base::add(falls, falls) | ~(vertical | rises_above);
    minus_ = rises_above & vertical;
    distances_ =
        __dp4a(spread_signs(Base::high_half(rises), Base::high_half(falls)), int{weights}, distances_);
    return static_cast<std::uint32_t>(distances_);
  }

 private:
  Word plus_ = 0;
  Word minus_ = 0;
  int distances_ = 0;
};

/// Counts mismatches, as HammingLanes of cpu_lanes-inl.hpp does.
template <int lane_width>
class HammingWord : public Lanes<lane_width> {
  using Base = Lanes<lane_width>;
  static constexpr int digits = std::countr_zero(unsigned{lane_width / 2});

 public:
  using typename Base::Word;

  static __device__ std::uint32_t flag(int lane) { return 1U << (lane + 1 < Base::per_word ? 15 : 31); }

  __device__ void allow(int lane, int errors) {
#pragma unroll
    for (int digit = 0; digit < digits; ++digit) {
      start_[digit] |= static_cast<Word>(~errors >> digit & 1) << (lane * lane_width);
    }
  }

  __device__ __forceinline__ std::uint32_t advance(Word equal) {
    Word carry = ~equal;
#pragma unroll
    for (int digit = 0; digit < digits; ++digit) {
      const Word moved = Base::add(counts_[digit], counts_[digit]) | start_[digit];
      counts_[digit] = moved ^ carry;
      carry &= moved;
    }
    overflowed_ = Base::add(overflowed_, overflowed_) | carry;
    return Base::high_half(overflowed_);
  }

 private:
  Word counts_[digits] = {};
  Word start_[digits] = {};
  Word overflowed_ = 0;
};

struct LaneJob {
  const std::uint8_t* text = nullptr;
  View<const Piece> pieces;
  const LaneMasks* masks = nullptr;
  std::int32_t packs = 0;
  std::int32_t start = 0;    ///< Of the first segment, on a cell's border.
  std::int32_t segment = 0;  ///< Whole cells.
};

template <class Automaton, int words>
class Pack {
  using Word = typename Automaton::Word;

 public:
  static constexpr int pieces = words * Automaton::per_word;

  struct alignas(words * sizeof(Word)) Masks {
    Word of_word[words];
  };

  /// Lanes beyond the last piece match nothing.
  static __device__ Masks masks_for(const LaneJob& job, int first_piece, int nibble) {
    Masks masks{};
#pragma unroll
    for (int index = 0; index < pieces; ++index) {
      if (first_piece + index < job.pieces.size()) {
        const auto mask = static_cast<Word>(job.masks[first_piece + index].by_nibble[nibble]);
        masks.of_word[index / Automaton::per_word] |= mask << (index % Automaton::per_word * Automaton::bits);
      }
    }
    return masks;
  }

  __device__ Pack(const LaneJob& job, int first_piece) {
#pragma unroll
    for (int index = 0; index < pieces; ++index) {
      const int errors = first_piece + index < job.pieces.size() ? job.pieces[first_piece + index].errors : 0;
      automata_[index / Automaton::per_word].allow(index % Automaton::per_word, errors);
    }
  }

  /// Returns a bit for each piece that matches somewhere in the cell.
  __device__ __forceinline__ std::uint32_t advance(const uint4& cell) {
    const std::uint32_t quarters[] = {cell.x, cell.y, cell.z, cell.w};
    std::uint32_t missed[words];
#pragma unroll
    for (int step = 0; step < cell_bytes; ++step) {
      const unsigned offset =
          __dp4a(quarters[step / 4] & 0x0f0f0f0fU, unsigned{sizeof(Masks)} << (step % 4 * 8), 0U);
      const Masks masks = *kernel::shared_memory<Masks>(offset);
#pragma unroll
      for (int word = 0; word < words; ++word) {
        missed[word] = (step == 0 ? ~0U : missed[word]) & automata_[word].advance(masks.of_word[word]);
      }
    }
    return matches_in(missed);
  }

 private:
  static __device__ __forceinline__ std::uint32_t matches_in(const std::uint32_t (&missed)[words]) {
    std::uint32_t all = ~0U;
#pragma unroll
    for (const std::uint32_t flags : missed) {
      all &= flags;
    }
    std::uint32_t matches = 0;
    if ((~all & (Automaton::flag(0) | Automaton::flag(Automaton::per_word - 1))) != 0) {
#pragma unroll
      for (int index = 0; index < pieces; ++index) {
        const std::uint32_t flag = Automaton::flag(index % Automaton::per_word);
        matches |= (missed[index / Automaton::per_word] & flag) == 0 ? 1U << index : 0;
      }
    }
    return matches;
  }

  Automaton automata_[words];
};

template <class Automaton, int words>
__global__ void __launch_bounds__(lane_threads) filter_in_lanes(LaneJob job, Marks marks) {
  using Pieces = Pack<Automaton, words>;
  const int first_piece = static_cast<int>(blockIdx.x % job.packs) * Pieces::pieces;
  if (threadIdx.x < nibble_values) {
    kernel::shared_memory<typename Pieces::Masks>()[threadIdx.x] =
        Pieces::masks_for(job, first_piece, threadIdx.x);
  }
  __syncthreads();

  const std::int64_t segment = std::int64_t{blockIdx.x / job.packs} * lane_threads + threadIdx.x;
  const std::int64_t start = job.start + segment * job.segment;
  if (start >= marks.last) {
    return;
  }
  const auto length = static_cast<int>(std::min<std::int64_t>(job.segment, marks.last - start));
  const auto* cells = reinterpret_cast<const uint4*>(job.text + start - Automaton::bits);
  Pieces pack(job, first_piece);
  uint4 next = __ldg(cells);
  for (int offset = -Automaton::bits; offset < length; offset += cell_bytes) {
    const uint4 cell = next;
    next = __ldg(++cells);
    for (std::uint32_t matches = pack.advance(cell); matches != 0 && offset >= 0; matches &= matches - 1) {
      mark(marks, job.pieces[first_piece + lowest_bit(matches)], start + offset, start + offset + cell_bytes);
    }
  }
}

}  // namespace headrace::seq::match::approximate
