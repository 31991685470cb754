#include "headrace/seq/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "headrace/seq/reader.hpp"
#include "headrace/seq/statistics.hpp"
#include "seq/commands.hpp"
#include "seq/search_flags.hpp"

namespace headrace::cli {
namespace {

seq::SearchOptions search_options(const SearchFlags& flags, std::span<const seq::Record> queries,
                                  const seq::LetterCensus& targets, Invocation& invocation) {
  seq::SearchOptions options = flags.options;
  options.max_evalue = flags.evalue.value_or(options.max_evalue);
  options.genetic_code = flags.genetic_code.value_or(options.genetic_code);
  options.score_only = !flags.table.needs_alignments();
  settle_search(options, flags.scoring, flags.translate, queries, targets, adviser_for(invocation));
  return options;
}

// Form 7 speaks of every query, with hits or without.
class TableWriter {
 public:
  TableWriter(const SearchFlags& flags, std::span<const seq::Record> queries, seq::Alphabet alphabet,
              io::Output& output)
      : flags_(&flags), queries_(queries), alphabet_(alphabet), output_(&output) {}

  void write(std::span<const seq::Hit> hits) {
    for (auto first = hits.begin(); first != hits.end();) {
      const std::int64_t query = first->query.record;
      const auto end =
          std::find_if(first, hits.end(), [query](const seq::Hit& hit) { return hit.query.record != query; });
      skip_to(query);
      write_next_query({first, end});
      first = end;
    }
  }

  void finish() { skip_to(std::ssize(queries_)); }

 private:
  void skip_to(std::int64_t query) {
    while (next_query_ < query) {
      write_next_query({});
    }
  }

  void write_next_query(std::span<const seq::Hit> hits) {
    std::string text;
    if (flags_->table.has_comments()) {
      flags_->table.append_comments(queries_[next_query_], flags_->database.string(), std::ssize(hits), text);
    }
    for (const seq::Hit& hit : hits) {
      flags_->table.append_row(hit, alphabet_, text);
    }
    output_->write(text);
    ++next_query_;
  }

  const SearchFlags* flags_;
  std::span<const seq::Record> queries_;
  seq::Alphabet alphabet_;
  io::Output* output_;
  std::int64_t next_query_ = 0;
};

void add_figures(const seq::SearchSummary& summary, std::span<const seq::Record> queries,
                 const seq::Scoring& scoring, Figures& figures) {
  std::int64_t query_letters = 0;
  for (const seq::Record& query : queries) {
    query_letters += query.length();
  }
  const std::optional<seq::ScoreStatistics> statistics = seq::ScoreStatistics::of(scoring);
  figures.add("queries", queries.size());
  figures.add("query_letters", query_letters);
  figures.add("targets", summary.targets);
  figures.add("letters", summary.letters);
  figures.add("hits", summary.hits);
  figures.add("scoring", to_string(scoring));
  figures.add("lambda", statistics ? std::optional(statistics->lambda()) : std::nullopt);
  figures.add("k", statistics ? std::optional(statistics->k()) : std::nullopt);
  figures.add("cells", static_cast<std::int64_t>(summary.cells));
  figures.add("gcups", summary.cells / summary.scan_seconds / 1e9);
  figures.add("scan_seconds", summary.scan_seconds);
  figures.add("align_seconds", summary.align_seconds);
}

class Search : public Command {
 public:
  Usage usage() override { return search_usage(flags_); }

  ExitStatus run(Invocation& invocation) override {
    if (flags_.genetic_code && !flags_.translate) {
      throw UsageError("--genetic-code needs --translate");
    }
    io::Output* output =
        invocation.open_result({flags_.queries, flags_.database, flags_.scoring.choices.matrix.value_or("")});
    const seq::SequenceFile queries = seq::read_sequences(flags_.queries, invocation.cancellation());
    invocation.warn(queries.notes);
    // A file that is named twice is read once, which a pipe needs.
    if (flags_.database == flags_.queries) {
      seq::RecordList database(queries.records, flags_.database.string());
      return search(queries.records, database, output, invocation);
    }
    seq::SequenceReader database(io::Input(flags_.database, invocation.cancellation()));
    const ExitStatus status = search(queries.records, database, output, invocation);
    invocation.warn(database.notes());
    return status;
  }

 private:
  ExitStatus search(std::span<const seq::Record> queries, seq::RecordSource& source, io::Output* output,
                    Invocation& invocation) const {
    seq::PeekedSource database(source);
    if (database.empty()) {
      throw InputError(fmt::format("{}: there are no sequences in it", database.name()));
    }
    seq::SearchOptions options = search_options(flags_, queries, database.census(), invocation);
    std::optional<TableWriter> writer;
    if (output != nullptr) {
      writer.emplace(flags_, queries, options.scoring->matrix.alphabet(), *output);
    }
    const seq::SearchSummary summary = seq::search(invocation.begin_compute(), queries, database, options,
                                                   [&](std::span<const seq::Hit> hits) {
                                                     invocation.begin_write();
                                                     if (writer) {
                                                       writer->write(hits);
                                                     }
                                                     invocation.begin_compute();
                                                   });
    invocation.begin_write();
    if (writer) {
      writer->finish();
    }
    invocation.record(summary.stream);
    add_figures(summary, queries, *options.scoring, invocation.figures());
    return summary.hits > 0 ? ExitStatus::done : ExitStatus::no_result;
  }

  SearchFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_seq_search() {
  return std::make_unique<Search>();
}

}  // namespace headrace::cli
