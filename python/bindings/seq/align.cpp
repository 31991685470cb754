#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "frame/session.hpp"
#include "headrace/seq/align_records.hpp"
#include "seq/seq.hpp"
#include "seq/sequences.hpp"

namespace headrace::python {
namespace {

seq::FreeEnds free_ends_of(std::string_view list) {
  enum : std::uint8_t { query_start = 1, query_end = 2, target_start = 4, target_end = 8, all = 15 };
  int ends = 0;
  for (std::size_t first = 0; first <= list.size();) {
    const std::string_view word = list.substr(first, list.find(',', first) - first);
    ends |= Keywords::choose<int>("free_ends", word,
                                  {{"query-start", query_start},
                                   {"query-end", query_end},
                                   {"target-start", target_start},
                                   {"target-end", target_end},
                                   {"none", 0},
                                   {"all", all}});
    first += word.size() + 1;
  }
  return {.query_start = (ends & query_start) != 0,
          .query_end = (ends & query_end) != 0,
          .target_start = (ends & target_start) != 0,
          .target_end = (ends & target_end) != 0};
}

seq::AlignOptions options_of(const Keywords& keywords) {
  using seq::Mode;
  seq::AlignOptions options{.strand = strand_of(keywords),
                            .score_only = keywords.flag("score_only"),
                            .prune = !keywords.flag("no_prune")};
  if (keywords.has("free_ends")) {
    options.mode = Mode::global;
    options.free_ends = free_ends_of(keywords.text("free_ends"));
  }
  if (keywords.has("mode")) {
    options.mode = keywords.choice<Mode>("mode", {{"local", Mode::local},
                                                  {"global", Mode::global},
                                                  {"semiglobal", Mode::semiglobal},
                                                  {"overlap", Mode::overlap}});
  }
  return options;
}

seq::Selection select(std::span<const seq::Record> records, const std::optional<std::string>& region,
                      std::string_view name) {
  try {
    return region ? seq::Selection(records, {seq::find_region(*region, records)}) : seq::Selection(records);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

class Align {
 public:
  Align(const Parts& query_parts, const Parts& target_parts, const Keywords& keywords)
      : queries_(query_parts, "query"),
        targets_(target_parts, "target"),
        options_(options_of(keywords)),
        scoring_(scoring_of(keywords)),
        zip_(keywords.flag("zip")),
        query_region_(keywords.has("query_region") ? std::optional(keywords.text("query_region"))
                                                   : std::nullopt),
        target_region_(keywords.has("target_region") ? std::optional(keywords.text("target_region"))
                                                     : std::nullopt) {
    if (zip_ && (query_region_ || target_region_)) {
      throw InputError("a region picks one record, so it cannot go with zip=True");
    }
    add_columns();
  }

  double seconds() const {
    std::error_code no_such_file;
    if (scoring_.choices.matrix && std::filesystem::is_other(*scoring_.choices.matrix, no_such_file)) {
      return Session::unknown_seconds;  // A pipe may stay silent.
    }
    const double queries = queries_.length().value_or(Session::unknown_seconds);
    const double targets = targets_.length().value_or(Session::unknown_seconds);
    // A short pair costs more than its cells.
    return 5e-9 * (queries + 100) * (targets + 100);
  }

  void run(Context& context) {
    const seq::Adviser adviser = adviser_for(context, table_);
    table_.device = zip_ ? align_zipped(context, adviser) : align_all(context, adviser);
  }

  Table take_table() { return std::move(table_); }

 private:
  Device align_all(Context& context, const seq::Adviser& adviser) {
    const seq::Selection queries = select(queries_.read(adviser), query_region_, "query_region");
    const seq::Selection targets = select(targets_.read(adviser), target_region_, "target_region");
    settle(queries.census(), targets.census(), adviser);
    warn_of_other_strand(queries, targets, options_, adviser);
    if (queries.records().size() != 1 || targets.records().size() != 1 || query_region_ || target_region_) {
      return align_records(context, queries, targets, options_, sink()).device;
    }
    const seq::Record& query = queries.records().front();
    const seq::Record& target = targets.records().front();
    const seq::Alignment alignment = seq::align(context, query.letters, target.letters, options_);
    add_row(query, target, alignment);
    return alignment.device;
  }

  Device align_zipped(Context& context, const seq::Adviser& adviser) {
    const Cancellation reading = adviser.cancellation.child();
    seq::PeekedSource queries(queries_.open(adviser, reading));
    seq::PeekedSource targets(targets_.open(adviser, reading));
    settle(queries.census(), targets.census(), adviser);
    warn_of_other_strand_in_step(queries.first_records(), targets.first_records(), options_, adviser);
    seq::PairSink results = sink();
    results.stop_reading = [reading] { reading.request(); };
    const StreamReport report = seq::align_zipped(context, queries, targets, options_, results);
    queries_.warn_of_files(adviser);
    targets_.warn_of_files(adviser);
    return report.device;
  }

  void settle(const seq::LetterCensus& queries, const seq::LetterCensus& targets,
              const seq::Adviser& adviser) {
    options_.scoring = choose_scoring(scoring_, queries, targets, adviser);
    warn_if_nothing_can_score(options_, adviser);
  }

  seq::PairSink sink() {
    return {.consume = [this](const seq::AlignedPairs& pairs, std::string_view /*text*/) {
      seq::AlignedPair pair;
      for (std::int64_t index = 0; index < pairs.size(); ++index) {
        pairs.read(index, pair);
        pair.query.name = queries_.whole_name(static_cast<std::int64_t>(pair.records.query), pair.query.name);
        pair.target.name =
            targets_.whole_name(static_cast<std::int64_t>(pair.records.target), pair.target.name);
        add_row(pair.query, pair.target, pair.alignment);
      }
    }};
  }

  /// In the order of the fields of headrace.seq.Alignment.
  void add_columns() {
    table_.add_columns(Table::Kind::text, {"query", "target"});
    table_.add_columns(Table::Kind::real, {"score"});
    table_.add_columns(Table::Kind::text, {"strand"});
    table_.add_columns(Table::Kind::integer, {"query_begin", "query_end", "query_length", "target_begin",
                                              "target_end", "target_length"});
    if (!options_.score_only) {
      table_.add_columns(Table::Kind::text, {"cigar"});
      table_.add_columns(Table::Kind::integer, {"matches", "mismatches", "insertions", "deletions"});
      table_.add_columns(Table::Kind::real, {"identity"});
    }
  }

  void add_row(seq::RecordView query, seq::RecordView target, const seq::Alignment& alignment) {
    table_.add({query.name, target.name, alignment.score, alignment.reverse ? "-" : "+",
                alignment.query_begin, alignment.query_end, query.length(), alignment.target_begin,
                alignment.target_end, target.length()});
    if (!options_.score_only) {
      const seq::Cigar& cigar = alignment.cigar;
      const std::int64_t matches = count(cigar, seq::Edit::match);
      const double identity =
          static_cast<double>(matches) / static_cast<double>(std::max<std::int64_t>(columns(cigar), 1));
      table_.add({to_string(cigar), matches, count(cigar, seq::Edit::mismatch),
                  count(cigar, seq::Edit::insertion), count(cigar, seq::Edit::deletion), identity});
    }
  }

  Sequences queries_;
  Sequences targets_;
  seq::AlignOptions options_;
  seq::ScoringRequest scoring_;
  bool zip_;
  std::optional<std::string> query_region_;
  std::optional<std::string> target_region_;
  Table table_;
};

}  // namespace

Table seq_align(const Parts& query_parts, const Parts& target_parts, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  Align job(query_parts, target_parts, keywords);
  Session(keywords).run(job.seconds(), [&](Context& context) { job.run(context); });
  return job.take_table();
}

}  // namespace headrace::python
