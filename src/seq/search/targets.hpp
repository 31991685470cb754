// The database as it is scored: in batches, with long records cut into windows, translated, and longest
// first.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/kernel/scheduler.hpp"
#include "headrace/seq/batch.hpp"
#include "seq/recycler.hpp"
#include "seq/search/frames.hpp"
#include "seq/search/plan.hpp"

namespace headrace::seq::scan {

/// Which part of the database a target is.
struct TargetOrigin {
  std::int64_t record = 0;
  Placement placement;
};

/// Some targets of a batch, against some of the queries' frames.
struct Tile {
  std::int64_t first_target = 0;
  std::int64_t end_target = 0;
  std::int64_t first_frame = 0;
  std::int64_t end_frame = 0;
};

/// An item is a group of neighbouring targets against a block of the queries. A group's items come in a row.
struct TargetBatch final : kernel::Batch {
  std::int64_t items() const override { return (std::ssize(letters_before_group) - 1) * blocks(); }
  /// In cells.
  double work_before(std::int64_t item) const override;

  std::int64_t blocks() const { return std::ssize(plan->block_starts) - 1; }
  /// The rest of a group, whole groups, and the start of a group, or some of those.
  std::vector<Tile> tiles(kernel::Chunk chunk) const;
  /// Sets `letters_before_group` from `letters`.
  void sum_groups();

  const Plan* plan = nullptr;
  std::int64_t number = 0;
  RecordBatch records;
  std::string translations;
  std::vector<std::string_view> letters;  ///< Of each target.
  std::vector<TargetOrigin> origins;
  std::vector<std::int64_t> letters_before_group;
};

/// What is known of the database so far.
struct DatabaseSize {
  std::int64_t records = 0;
  std::int64_t letters = 0;
  /// The lengths of the records that did not lie in one batch.
  std::map<std::int64_t, std::int64_t> cut_records;
};

class TargetReader {
 public:
  /// All three must outlive it, and the plan its batches too.
  TargetReader(const Plan& plan, RecordSource& database, CpuExecutor& cpu);

  /// About that many letters as they are scored, or null at the end. Throws InputError for a bad letter.
  std::shared_ptr<const TargetBatch> next(std::int64_t letters);

  const DatabaseSize& size() const { return size_; }

 private:
  struct Window;

  void count(const RecordBatch& records);
  void check_letters(const RecordBatch& records) const;
  void overlap_with_last_batch(RecordBatch& records);
  std::vector<Window> cut_windows(const RecordBatch& records) const;
  void translate(std::span<const Window> windows, TargetBatch& batch) const;

  const Plan* plan_;
  RecordSource* database_;
  CpuExecutor* cpu_;
  LetterCheck check_;
  DatabaseSize size_;
  std::int64_t batches_ = 0;
  std::string overlap_;  // The last letters of a record that is unfinished.
  Recycler<TargetBatch> spare_batches_;
};

}  // namespace headrace::seq::scan
