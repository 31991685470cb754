#include "seq/pairs/record_pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace headrace::seq {
namespace pairs {
namespace {

class Crossed final : public AlignedPairs::Records {
 public:
  std::int64_t items() const override { return queries->size() * targets->size(); }

  Indices indices(std::int64_t item) const override {
    return {.query = item / targets->size(), .target = item % targets->size()};
  }

  double work_before(std::int64_t item) const override {
    const auto [query, target] = indices(item);
    const double whole_rows = work_of_block(query, queries->letters_before(query), targets->size());
    return target == 0 ? whole_rows
                       : whole_rows + work_of_block(1, std::ssize(queries->letters(query)), target);
  }

 private:
  /// Of some queries against the first targets.
  double work_of_block(double query_count, double query_letters, std::int64_t first_targets) const {
    const auto target_count = static_cast<double>(first_targets);
    const auto target_letters = static_cast<double>(targets->letters_before(first_targets));
    return work_of(query_count * target_count, query_letters * target_count + target_letters * query_count,
                   query_letters * target_letters);
  }
};

class Zipped final : public AlignedPairs::Records {
 public:
  Zipped(const SideFrom& query_side, const SideFrom& target_side)
      : first_{.query = query_side.first, .target = target_side.first},
        work_before_(std::min(query_side.size(), target_side.size()) + 1) {
    queries = query_side.side;
    targets = target_side.side;
    for (std::int64_t item = 0; item < items(); ++item) {
      work_before_[item + 1] = work_before_[item] + work_of(pair(item));
    }
  }

  std::int64_t items() const override { return std::ssize(work_before_) - 1; }
  Indices indices(std::int64_t item) const override {
    return {.query = first_.query + item, .target = first_.target + item};
  }
  double work_before(std::int64_t item) const override { return work_before_[item]; }

 private:
  Indices first_;
  std::vector<double> work_before_;
};

}  // namespace

Side::Side(const Selection& selection) : selection_(&selection) {
  for (const Region& region : selection.regions()) {
    letters_before_.push_back(letters_before_.back() + region.end - region.begin);
  }
}

Side::Side(std::shared_ptr<const RecordBatch> batch)
    : batch_(std::move(batch)), letters_before_(batch_->size() + 1) {
  for (std::int64_t index = 0; index < batch_->size(); ++index) {
    letters_before_[index + 1] = letters_before_[index] + batch_->length(index);
  }
}

Region Side::region(std::int64_t index) const {
  return batch_ ? Region{.record = static_cast<std::size_t>(batch_->first_record + index),
                         .end = batch_->length(index)}
                : selection_->regions()[index];
}

std::string_view Side::letters(std::int64_t index) const {
  return batch_ ? batch_->letters(index) : selection_->letters(region(index));
}

RecordView Side::record(std::int64_t index) const {
  if (!batch_) {
    return selection_->records()[region(index).record];
  }
  RecordView record;
  record.name = batch_->name(index);
  record.letters = batch_->letters(index);
  record.quality = batch_->quality(index);
  return record;
}

std::shared_ptr<const AlignedPairs::Records> cross(std::shared_ptr<const Side> queries,
                                                   std::shared_ptr<const Side> targets) {
  auto crossed = std::make_shared<Crossed>();
  crossed->queries = std::move(queries);
  crossed->targets = std::move(targets);
  return crossed;
}

std::shared_ptr<const AlignedPairs::Records> zip(const SideFrom& queries, const SideFrom& targets) {
  return std::make_shared<Zipped>(queries, targets);
}

}  // namespace pairs

SequencePair AlignedPairs::Records::pair(std::int64_t item) const {
  const auto [query, target] = indices(item);
  return {.query = queries->letters(query), .target = targets->letters(target)};
}

std::string AlignedPairs::Records::describe(std::int64_t item) const {
  const auto [query, target] = indices(item);
  return fmt::format("{} against {}", queries->record(query).name, targets->record(target).name);
}

RecordView AlignedPairs::query(std::int64_t index) const {
  return records_->queries->record(records_->indices(first_ + index).query);
}

RecordView AlignedPairs::target(std::int64_t index) const {
  return records_->targets->record(records_->indices(first_ + index).target);
}

void AlignedPairs::read(std::int64_t index, AlignedPair& pair) const {
  const Records::Indices indices = records_->indices(first_ + index);
  const Region query_region = records_->queries->region(indices.query);
  const Region target_region = records_->targets->region(indices.target);
  pair.records = {.query = query_region.record, .target = target_region.record};
  pair.query = records_->queries->record(indices.query);
  pair.target = records_->targets->record(indices.target);
  Alignment& alignment = pair.alignment;
  alignments_.read(index, alignment);
  alignment.query_begin += query_region.begin;
  alignment.query_end += query_region.begin;
  alignment.target_begin += target_region.begin;
  alignment.target_end += target_region.begin;
}

}  // namespace headrace::seq
