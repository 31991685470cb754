#include "headrace/seq/selection.hpp"

#include <fmt/core.h>

#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/seq/strand.hpp"

namespace headrace::seq {

Selection::Selection(std::span<const Record> records) : records_(records) {
  regions_.reserve(records.size());
  for (std::size_t record = 0; record < records.size(); ++record) {
    regions_.push_back({.record = record, .begin = 0, .end = records[record].length()});
  }
}

Selection::Selection(std::span<const Record> records, std::vector<Region> regions)
    : records_(records), regions_(std::move(regions)) {
  for (const Region& region : regions_) {
    if (region.record >= records.size() || region.begin < 0 || region.begin > region.end ||
        region.end > records[region.record].length()) {
      throw InputError(
          fmt::format("there is no range [{}, {}) in record {}", region.begin, region.end, region.record));
    }
  }
}

std::string_view Selection::letters(const Region& region) const {
  return std::string_view(records_[region.record].letters)
      .substr(static_cast<std::size_t>(region.begin), static_cast<std::size_t>(region.end - region.begin));
}

std::int64_t Selection::total_length() const {
  std::int64_t total = 0;
  for (const Region& region : regions_) {
    total += region.end - region.begin;
  }
  return total;
}

LetterCensus Selection::census() const {
  LetterCensus census;
  for (const Region& region : regions_) {
    census.add(records_[region.record].letters);
  }
  return census;
}

std::optional<RecordPair> find_pair_on_other_strand(const Selection& queries, const Selection& targets) {
  int pairs_left = 100;
  std::int64_t letters_left = 20'000'000;
  for (const Region& query : queries.regions()) {
    for (const Region& target : targets.regions()) {
      if (other_strand_fits_better(queries.letters(query), targets.letters(target))) {
        return RecordPair{.query = query.record, .target = target.record};
      }
      --pairs_left;
      letters_left -= (query.end - query.begin) + (target.end - target.begin);
      if (pairs_left == 0 || letters_left <= 0) {
        return std::nullopt;
      }
    }
  }
  return std::nullopt;
}

}  // namespace headrace::seq
