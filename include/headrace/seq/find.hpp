// Every place where a pattern occurs within some errors. docs/seq/find.md has the rules in full.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"
#include "headrace/seq/alphabet.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

/// `reverse` is the pattern's reverse complement, searched in the text as it is.
enum class FindStrand : std::uint8_t { both, forward, reverse };

/// Which of the ends within the errors are matches. One with no errors always is.
enum class FindReport : std::uint8_t {
  all,
  minima,  ///< One for each dip in the distance, at the dip's last end. With `hamming`, all.
  best,    ///< Those with the least distance that the pattern has in the record, on either strand.
};

/// Every algorithm gives the same matches.
enum class FindAlgorithm : std::uint8_t {
  fastest,
  myers,      ///< Each pattern is run over all the text.
  wu_manber,  ///< Shift and hash tables, for no errors.
  filter,     ///< The text is looked up in a table of the patterns' parts.
};

struct FindOptions {
  int errors = 0;                        ///< The most letters that are inserted, deleted or replaced.
  bool hamming = false;                  ///< Whether letters may only be replaced.
  FindStrand strand = FindStrand::both;  ///< For proteins, `both` is `forward`.
  FindReport report = FindReport::minima;
  FindAlgorithm algorithm = FindAlgorithm::fastest;
  /// Told from the patterns and the first records if not given. Among nucleotides U is T, a pattern's IUPAC
  /// letter matches the bases that it stands for, and only its N matches a letter of the text that is no
  /// base.
  std::optional<Alphabet> alphabet{};
  /// Called if the search ends early, to release a source that may wait for long. See Cancellation::child.
  std::function<void()> stop_reading{};
};

struct Match {
  std::int64_t record = 0;   ///< An index.
  std::int32_t pattern = 0;  ///< An index.
  bool reverse = false;
  /// [begin, end) from 0, on the forward strand: the longest stretch with that end and distance.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int32_t distance = 0;  ///< The least of any stretch with that end.

  bool operator==(const Match&) const = default;
};

enum class FindFormat : std::uint8_t {
  tsv,  ///< A header, and for each match: record, pattern, strand, start, end, distance. From 1, inclusive.
  bed,  ///< Record, begin, end, pattern, distance, strand.
  records,  ///< Each record that has a match, as FASTA or FASTQ like its source.
};

struct FindSummary {
  Alphabet alphabet = Alphabet::nucleotide;
  std::int64_t records = 0;
  std::int64_t letters = 0;
  std::int64_t matches = 0;  ///< Under FindFormat::records, one for each record.
  std::int64_t matching_records = 0;
  StreamReport stream{};
};

/// In order of record, end and pattern, and forward before reverse. Letter case is ignored. Throws InputError
/// if there is no pattern, or one is no longer than the errors or has a letter outside the alphabet.
std::vector<Match> find(Context& context, std::span<const Record> patterns, std::span<const Record> records,
                        const FindOptions& options = {});

/// The same for records of any number and length, in bounded memory. The calling thread gets the matches,
/// some at a time.
FindSummary find(Context& context, std::span<const Record> patterns, RecordSource& records,
                 const FindOptions& options, const std::function<void(std::span<const Match>)>& take);

/// The same as text, which the workers format.
FindSummary find(Context& context, std::span<const Record> patterns, RecordSource& records,
                 const FindOptions& options, FindFormat format,
                 const std::function<void(std::string_view)>& write);

}  // namespace headrace::seq
