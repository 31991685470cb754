// Parsing a large text on all threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::io {

/// Whole lines. Each ends in `\n`, so a parser that stops there needs no other test for the end.
struct LineBlock {
  /// This many bytes after the text may be read, so that a parser can load whole words.
  static constexpr std::size_t padding = 16;

  std::string_view text{};
  std::int64_t first_line = 0;  ///< From 1.
  std::int64_t lines = 0;
  bool lacked_line_end = false;  ///< The file ends here, and the last `\n` was added.
};

namespace detail {

using BlockStep = std::function<void(const LineBlock& block, std::size_t slot)>;

std::size_t line_block_slots(const CpuExecutor& cpu);
void for_line_blocks(CpuExecutor& cpu, LineReader& lines, const BlockStep& parse, const BlockStep& take);

}  // namespace detail

/// Cuts the rest of a text into blocks. Calls `parse(block, result)` on all threads, and then
/// `take(block, result)` on one thread at a time, in the text's order. Reading and taking go on while other
/// blocks are parsed. A Result is reused for later blocks, so that it can keep its memory. Of several
/// exceptions, that of the earliest block is thrown.
template <class Result, class Parse, class Take>
void parse_line_blocks(CpuExecutor& cpu, LineReader& lines, const Parse& parse, const Take& take) {
  // Threads that fill neighbouring results must not share a cache line.
  struct alignas(128) Slot {
    Result result{};
  };
  std::vector<Slot> slots(detail::line_block_slots(cpu));
  detail::for_line_blocks(
      cpu, lines, [&](const LineBlock& block, std::size_t slot) { parse(block, slots[slot].result); },
      [&](const LineBlock& block, std::size_t slot) { take(block, slots[slot].result); });
}

}  // namespace headrace::io
