// What the batch kernels of both devices take and give.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/executor.hpp"
#include "seq/pairs/band.hpp"

namespace headrace::seq::pairs {

/// Lengths and diagonals fit in 16 bits.
inline constexpr int longest_sequence = 32000;

/// Each sequence's codes start at a multiple of this. As much again may be read before the first and after
/// the last.
inline constexpr int code_alignment = 16;

/// By the codes of a query letter and a target letter.
struct PairTable {
  static constexpr int codes = 32;
  /// They stand past the end of a sequence, and score nothing against any code.
  static constexpr int query_padding = 30;
  static constexpr int target_padding = 31;

  int scores[codes][codes];
  std::uint32_t matches[codes];

  HEADRACE_HOST_DEVICE bool is_match(int query, int target) const {
    return (matches[query] >> target & 1) != 0;
  }
};

enum class RunKind : std::uint8_t { match, mismatch, insertion, deletion };

HEADRACE_HOST_DEVICE inline std::uint32_t pack_run(RunKind kind, int length) {
  return static_cast<std::uint32_t>(length) << 2 | static_cast<std::uint32_t>(kind);
}

inline EditRun unpack_run(std::uint32_t run) {
  static constexpr Edit edits[] = {Edit::match, Edit::mismatch, Edit::insertion, Edit::deletion};
  return {.edit = edits[run & 3], .length = run >> 2};
}

/// One strand of a pair, and the band to search.
struct Task {
  std::int32_t query = 0;  ///< Where its codes start.
  std::int32_t target = 0;
  std::int16_t rows = 0;
  std::int16_t columns = 0;
  std::int16_t lowest = 0;
  std::int16_t highest = 0;

  HEADRACE_HOST_DEVICE Band band() const { return {.lowest = lowest, .highest = highest}; }
  void set_band(const Band& band) {
    lowest = static_cast<std::int16_t>(band.lowest);
    highest = static_cast<std::int16_t>(band.highest);
  }
};

/// The best alignment in a task's band, or in one that holds it.
struct Found {
  /// The score of a task that the engine left undone.
  static constexpr int declined = INT32_MIN;

  int score = declined;
  std::uint16_t first_row = 0;
  std::uint16_t first_column = 0;
  std::uint16_t last_row = 0;
  std::uint16_t last_column = 0;
  std::uint32_t first_run = 0;
  std::uint32_t runs = 0;  ///< From the last to the first.
};

/// The matrix and the band that hold those of some tasks, which then run in step.
struct Hull {
  int rows = 0;
  int columns = 0;
  Band band{};

  explicit Hull(std::span<const Task> tasks) {
    for (const Task& task : tasks) {
      rows = std::max<int>(rows, task.rows);
      columns = std::max<int>(columns, task.columns);
      band.lowest = std::min<int>(band.lowest, task.lowest);
      band.highest = std::max<int>(band.highest, task.highest);
    }
  }
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Host memory for the codes of the next tasks, to be filled before the next `run`.
  virtual std::uint8_t* room_for_codes(std::int64_t size) = 0;

  /// Takes tasks sorted by size, the largest first, and returns a result for each, valid until the next call.
  /// Their runs are added to `runs`. It declines those that it has no range or no memory for, and those that
  /// `align` does faster.
  virtual std::span<const Found> run(std::span<const Task> tasks, std::vector<std::uint32_t>& runs) = 0;
};

struct EngineSetup {
  Rules rules;
  const PairTable* table = nullptr;  ///< It must outlive the engine.
  int sharers = 1;                   ///< How many engines may see the same memory as available.
  Cancellation cancellation{};
};

std::unique_ptr<Engine> make_engine(CpuExecutor& cpu, const EngineSetup& setup);
std::unique_ptr<Engine> make_engine(GpuExecutor& gpu, const EngineSetup& setup);

}  // namespace headrace::seq::pairs
