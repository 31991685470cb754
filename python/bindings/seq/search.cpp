#include "headrace/seq/search.hpp"

#include <fmt/core.h>

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "frame/session.hpp"
#include "headrace/seq/hit_table.hpp"
#include "seq/seq.hpp"
#include "seq/sequences.hpp"

namespace headrace::python {
namespace {

seq::SearchOptions options_of(const Keywords& keywords) {
  seq::SearchOptions options{.top = keywords.is_text("top")
                                        ? keywords.choice<std::int64_t>("top", {{"all", INT64_MAX}})
                                        : keywords.integer("top", 1, INT64_MAX),
                             .min_score = keywords.number("min_score"),
                             .max_evalue = keywords.number("evalue"),
                             .genetic_code = keywords.count("genetic_code", 1),
                             .strand = strand_of(keywords)};
  if (options.max_evalue <= 0) {
    throw InputError(fmt::format("evalue must be above 0, not {}", options.max_evalue));
  }
  if (options.genetic_code != 1 && !keywords.flag("translate")) {
    throw InputError("genetic_code needs translate=True");
  }
  return options;
}

/// Puts hits into a table.
class HitRows {
 public:
  HitRows(const seq::HitTable& format, seq::Alphabet alphabet, const Sequences& queries,
          const Sequences& targets, Table& table)
      : format_(&format), alphabet_(alphabet), queries_(&queries), targets_(&targets), table_(&table) {
    const seq::Hit example{.query = {.length = 1}, .target = {.length = 1}, .cigar = {{.length = 1}}};
    for (const std::string_view name : format.names()) {
      table.add_columns(static_cast<Table::Kind>(format.field(roles_.size(), example, alphabet).index()),
                        {name});
      roles_.push_back(role_of(name));
    }
  }

  void add(const seq::Hit& hit) {
    for (std::size_t place = 0; place < roles_.size(); ++place) {
      const seq::HitTable::Field field = format_->field(place, hit, alphabet_);
      if (roles_[place] == Role::query_name) {
        table_->add({queries_->whole_name(hit.query.record, std::get<std::string>(field))});
      } else if (roles_[place] == Role::target_name) {
        table_->add({targets_->whole_name(hit.target.record, std::get<std::string>(field))});
      } else {
        std::visit([this](const auto& value) { table_->add({value}); }, field);
      }
    }
  }

 private:
  enum class Role : std::uint8_t { query_name, target_name, other };

  static Role role_of(std::string_view column) {
    const std::string_view rest = column.substr(1);
    if (rest != "seqid" && !rest.starts_with("acc")) {
      return Role::other;
    }
    return column.starts_with('q') ? Role::query_name : Role::target_name;
  }

  const seq::HitTable* format_;
  seq::Alphabet alphabet_;
  const Sequences* queries_;
  const Sequences* targets_;
  Table* table_;
  std::vector<Role> roles_;
};

}  // namespace

Table seq_search(const Parts& query_parts, const Parts& database_parts, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  Sequences queries(query_parts, "queries");
  Sequences targets(database_parts, "database");
  const seq::ScoringRequest scoring = scoring_of(keywords);
  const bool translate = keywords.flag("translate");
  const seq::HitTable format(keywords.text("outfmt"));
  seq::SearchOptions options = options_of(keywords);
  options.score_only = !format.needs_alignments();

  Table table;
  Session(keywords).run(Session::unknown_seconds, [&](Context& context) {
    const seq::Adviser adviser = adviser_for(context, table);
    const std::span<const seq::Record> records = queries.read(adviser);
    seq::PeekedSource database(targets.open(adviser, adviser.cancellation));
    settle_search(options, scoring, translate, records, database.census(), adviser);
    HitRows rows(format, options.scoring->matrix.alphabet(), queries, targets, table);
    const seq::SearchSummary summary =
        seq::search(context, records, database, options, [&](std::span<const seq::Hit> hits) {
          for (const seq::Hit& hit : hits) {
            rows.add(hit);
          }
        });
    table.device = summary.stream.device;
    targets.warn_of_files(adviser);
  });
  return table;
}

}  // namespace headrace::python
