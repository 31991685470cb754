#include "headrace/seq/find.hpp"

#include <span>
#include <string_view>
#include <utility>

#include "frame/session.hpp"
#include "headrace/seq/patterns.hpp"
#include "seq/lines.hpp"
#include "seq/seq.hpp"
#include "seq/sequences.hpp"

namespace headrace::python {
namespace {

seq::FindOptions options_of(const Keywords& keywords) {
  using seq::FindAlgorithm;
  using seq::FindReport;
  using seq::FindStrand;
  return {
      .errors = keywords.count("errors", 0),
      .hamming = keywords.flag("hamming"),
      .strand = keywords.choice<FindStrand>(
          "strand",
          {{"both", FindStrand::both}, {"forward", FindStrand::forward}, {"reverse", FindStrand::reverse}}),
      .report = keywords.choice<FindReport>(
          "report", {{"all", FindReport::all}, {"minima", FindReport::minima}, {"best", FindReport::best}}),
      .algorithm = keywords.choice<FindAlgorithm>("algorithm", {{"auto", FindAlgorithm::fastest},
                                                                {"myers", FindAlgorithm::myers},
                                                                {"wu-manber", FindAlgorithm::wu_manber},
                                                                {"filter", FindAlgorithm::filter}}),
      .alphabet = alphabet_of(keywords)};
}

/// A pattern's name may hold a tab, so the fields after it are taken from the end.
void add_bed_lines(std::string_view text, Table& table) {
  while (!text.empty()) {
    std::string_view line = take_first(text, '\n');
    const std::string_view record = take_first(line, '\t');
    const std::int64_t begin = number_in(take_first(line, '\t'));
    const std::int64_t end = number_in(take_first(line, '\t'));
    const std::string_view strand = take_last(line, '\t');
    const std::int64_t distance = number_in(take_last(line, '\t'));
    table.add({record, line, strand, begin + 1, end, distance});
  }
}

}  // namespace

Table seq_find(const Parts& pattern_parts, const Parts& record_parts, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  Sequences pattern_input(pattern_parts, "patterns");
  Sequences records(record_parts, "records");
  seq::FindOptions options = options_of(keywords);

  Table table;
  table.add_columns(Table::Kind::text, {"record", "pattern", "strand"});
  table.add_columns(Table::Kind::integer, {"start", "end", "distance"});
  Session(keywords).run(Session::unknown_seconds, [&](Context& context) {
    const seq::Adviser adviser = adviser_for(context, table);
    const Cancellation reading = adviser.cancellation.child();
    options.stop_reading = [reading] { reading.request(); };
    const std::span<const seq::Record> patterns = pattern_input.read(adviser, seq::read_patterns);
    seq::RecordSource& source = records.open(adviser, reading);
    // The names of streamed records come only with the text.
    const auto add_lines = [&](std::string_view text) { add_bed_lines(text, table); };
    const auto add_matches = [&](std::span<const seq::Match> matches) {
      for (const seq::Match& match : matches) {
        table.add({records.whole_name(match.record, ""), patterns[match.pattern].name,
                   match.reverse ? "-" : "+", match.begin + 1, match.end, std::int64_t{match.distance}});
      }
    };
    const seq::FindSummary summary =
        records.is_streamed() ? seq::find(context, patterns, source, options, seq::FindFormat::bed, add_lines)
                              : seq::find(context, patterns, source, options, add_matches);
    table.device = summary.stream.device;
    records.warn_of_files(adviser);
  });
  return table;
}

}  // namespace headrace::python
