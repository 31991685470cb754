// Two batches of blocks take turns. While the threads parse one, the first of them hands over the results of
// the other and reads new text into it, and then joins the rest.
#include "headrace/io/line_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace headrace::io::detail {
namespace {

constexpr std::size_t least_block_bytes = std::size_t{1} << 16;
constexpr std::size_t blocks_per_thread = 8;

// Sums of one byte fill a whole vector register, where those of std::count are widened to eight.
std::int64_t count_lines(std::string_view text) {
  constexpr std::size_t run = 240;
  std::int64_t lines = 0;
  for (std::size_t first = 0; first < text.size(); first += run) {
    std::uint8_t in_run = 0;
    for (const char character : text.substr(first, run)) {
      in_run += character == '\n' ? 1 : 0;
    }
    lines += in_run;
  }
  return lines;
}

/// Its text is kept in `bytes`, and is empty at the end.
LineBlock read_block(LineReader& lines, std::string& bytes) {
  bytes.clear();
  LineBlock block{.first_line = lines.line_number() + 1};
  while (bytes.size() < least_block_bytes && lines.peek()) {
    LineReader::Part part = lines.next_part();
    for (; !part.ends_line; part = lines.next_part()) {
      bytes += part.text;
    }
    const std::string_view after = lines.at_hand_from(part.text).substr(part.text.size());
    block.lacked_line_end = after.empty();
    bytes.append(part.text).push_back('\n');
    if (!after.empty()) {
      const std::string_view whole_lines = after.substr(1, after.rfind('\n'));
      bytes += whole_lines;
      lines.skip(whole_lines.size(), count_lines(whole_lines));
    }
  }
  bytes.append(LineBlock::padding, '\0');
  block.text = std::string_view(bytes).substr(0, bytes.size() - LineBlock::padding);
  block.lines = lines.line_number() + 1 - block.first_line;
  return block;
}

class Pipeline {
 public:
  Pipeline(CpuExecutor& cpu, LineReader& lines, const BlockStep& parse, const BlockStep& take)
      : cpu_(&cpu), lines_(&lines), parse_(&parse), take_(&take), slots_(line_block_slots(cpu)) {}

  void run() {
    Batch fresh{.first = 0};
    Batch parsed{.first = slots_.size() / 2};
    fill(fresh);
    while (fresh.count > 0) {
      cpu_->cancellation().throw_if_requested();
      parse_and_refill(fresh, parsed);
      std::swap(fresh, parsed);
    }
    hand_over(parsed);
  }

 private:
  struct Slot {
    std::string bytes;
    LineBlock block;
    std::exception_ptr error;
  };

  struct Batch {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void parse_and_refill(const Batch& fresh, Batch& parsed) {
    std::atomic<std::size_t> next_task = 0;
    std::exception_ptr error;
    const auto work = [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
      for (std::size_t task = next_task++; task <= fresh.count; task = next_task++) {
        const std::size_t slot = fresh.first + task - 1;
        try {
          if (task == 0) {
            hand_over(parsed);
            fill(parsed);
          } else if (!slots_[slot].error) {
            (*parse_)(slots_[slot].block, slot);
          }
        } catch (...) {
          (task == 0 ? error : slots_[slot].error) = std::current_exception();
        }
      }
    };
    cpu_->parallel_for(std::min<std::int64_t>(cpu_->threads(), fresh.count + parsed.count), 1, work);
    if (error) {
      std::rethrow_exception(error);
    }
  }

  // A failure to read waits in its slot, behind any fault of the text before it.
  void fill(Batch& batch) {
    batch.count = 0;
    while (!ended_ && batch.count < slots_.size() / 2) {
      Slot& slot = slots_[batch.first + batch.count];
      try {
        slot.block = read_block(*lines_, slot.bytes);
        ended_ = slot.block.text.empty();
      } catch (...) {
        slot.error = std::current_exception();
        ended_ = true;
      }
      batch.count += !ended_ || slot.error ? 1 : 0;
    }
  }

  void hand_over(const Batch& batch) {
    for (std::size_t slot = batch.first; slot < batch.first + batch.count; ++slot) {
      if (slots_[slot].error) {
        std::rethrow_exception(slots_[slot].error);
      }
      (*take_)(slots_[slot].block, slot);
    }
  }

  CpuExecutor* cpu_;
  LineReader* lines_;
  const BlockStep* parse_;
  const BlockStep* take_;
  std::vector<Slot> slots_;
  bool ended_ = false;
};

}  // namespace

std::size_t line_block_slots(const CpuExecutor& cpu) {
  return 2 * blocks_per_thread * static_cast<std::size_t>(cpu.threads());
}

void for_line_blocks(CpuExecutor& cpu, LineReader& lines, const BlockStep& parse, const BlockStep& take) {
  Pipeline(cpu, lines, parse, take).run();
}

}  // namespace headrace::io::detail
