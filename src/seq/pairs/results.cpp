#include "seq/pairs/results.hpp"

#include <functional>
#include <numeric>
#include <utility>

namespace headrace::seq {

void AlignmentBatch::Arrays::start(std::span<const SequencePair> all) {
  entries.assign(all.size(), {});
  runs.clear();
  singles.clear();
  cells = 0;
  matrix_cells = std::transform_reduce(all.begin(), all.end(), 0.0, std::plus(), pairs::cells_of);
}

void AlignmentBatch::Arrays::set_single(std::int64_t index, Alignment alignment) {
  entries[index].found = {.first_run = static_cast<std::uint32_t>(singles.size())};
  cells += alignment.cells;
  singles.push_back(std::move(alignment));
}

std::int64_t AlignmentBatch::Arrays::bytes() const {
  std::size_t total = entries.size() * sizeof(Entry) + runs.size() * sizeof(std::uint32_t);
  for (const Alignment& single : singles) {
    total += sizeof(Alignment) + single.cigar.size() * sizeof(EditRun);
  }
  return static_cast<std::int64_t>(total);
}

std::int64_t AlignmentBatch::size() const {
  return std::ssize(arrays_->entries);
}

double AlignmentBatch::score(std::int64_t index) const {
  const Arrays::Entry& entry = arrays_->entries[index];
  return entry.is_single() ? arrays_->singles[entry.found.first_run].score
                           : static_cast<double>(entry.found.score) / arrays_->scale;
}

Alignment AlignmentBatch::operator[](std::int64_t index) const {
  Alignment alignment;
  read(index, alignment);
  return alignment;
}

void AlignmentBatch::read(std::int64_t index, Alignment& alignment) const {
  const Arrays::Entry& entry = arrays_->entries[index];
  const pairs::Found& found = entry.found;
  if (entry.is_single()) {
    alignment = arrays_->singles[found.first_run];
    return;
  }
  alignment.score = score(index);
  alignment.query_begin = entry.reverse ? entry.query_length - found.last_row : found.first_row;
  alignment.query_end = entry.reverse ? entry.query_length - found.first_row : found.last_row;
  alignment.target_begin = found.first_column;
  alignment.target_end = found.last_column;
  alignment.reverse = entry.reverse;
  alignment.has_path = arrays_->has_path;
  alignment.cigar.resize(found.runs);
  const std::uint32_t* run = arrays_->runs.data() + found.first_run + found.runs;
  for (EditRun& unpacked : alignment.cigar) {
    unpacked = pairs::unpack_run(*--run);
  }
  alignment.device = arrays_->device;
  alignment.cells = entry.cells;
}

std::int64_t AlignmentBatch::cells() const {
  return arrays_->cells;
}

double AlignmentBatch::matrix_cells() const {
  return arrays_->matrix_cells;
}

}  // namespace headrace::seq
