// The parts of a file's records that a job works on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/seq/alphabet.hpp"
#include "headrace/seq/record.hpp"
#include "headrace/seq/region.hpp"

namespace headrace::seq {

/// Some parts of some records. The records must outlive it.
class Selection {
 public:
  /// All of every record.
  explicit Selection(std::span<const Record> records);
  /// Throws InputError if a region is not within a record.
  Selection(std::span<const Record> records, std::vector<Region> regions);

  std::span<const Record> records() const { return records_; }
  std::span<const Region> regions() const { return regions_; }
  std::string_view letters(const Region& region) const;
  std::int64_t total_length() const;
  /// Of the regions' whole records, since a short region may not show its alphabet.
  LetterCensus census() const;

 private:
  std::span<const Record> records_;
  std::vector<Region> regions_;
};

/// The indices of two records.
struct RecordPair {
  std::size_t query = 0;
  std::size_t target = 0;
};

/// The first pair of nucleotide sequences for which `other_strand_fits_better`. So that it costs little
/// beside aligning, it gives up after a hundred pairs, or fewer if they are long.
std::optional<RecordPair> find_pair_on_other_strand(const Selection& queries, const Selection& targets);

}  // namespace headrace::seq
