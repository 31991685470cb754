#include "headrace/seq/align_records.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "headrace/core/error.hpp"

namespace headrace::seq {
namespace {

std::vector<Record> random_records(const std::vector<std::size_t>& lengths, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Record> records;
  for (const std::size_t length : lengths) {
    Record record{.name = fmt::format("r{}", records.size()), .letters = std::string(length, 'N')};
    std::ranges::generate(record.letters, [&random] { return std::string_view("ACGT")[random() % 4]; });
    records.push_back(record);
  }
  return records;
}

std::string describe(std::size_t query, std::size_t target, const Alignment& alignment) {
  return fmt::format("{}:{}-{} {}:{}-{} {} {}", query, alignment.query_begin, alignment.query_end, target,
                     alignment.target_begin, alignment.target_end, alignment.score,
                     to_string(alignment.cigar));
}

std::vector<std::string> all_against_all(const ContextOptions& where, const Selection& queries,
                                         const Selection& targets, const AlignOptions& options = {}) {
  Context context(where);
  std::vector<std::string> lines;
  align_records(context, queries, targets, options, [&lines](std::span<const RecordAlignment> batch) {
    for (const RecordAlignment& result : batch) {
      lines.push_back(describe(result.records.query, result.records.target, result.alignment));
    }
  });
  return lines;
}

std::vector<std::string> one_by_one(const std::vector<Record>& queries, const std::vector<Record>& targets) {
  Context context({.device = Device::cpu()});
  const AlignOptions options{.scoring = Scoring::default_for(Alphabet::nucleotide)};
  std::vector<std::string> lines;
  for (std::size_t query = 0; query < queries.size(); ++query) {
    for (std::size_t target = 0; target < targets.size(); ++target) {
      lines.push_back(
          describe(query, target, align(context, queries[query].letters, targets[target].letters, options)));
    }
  }
  return lines;
}

TEST(AlignRecords, KeepsTheOrderOverSeveralBatches) {
  const std::vector<Record> records = random_records(std::vector<std::size_t>(70, 12), 1);
  const std::vector<std::string> expected = one_by_one(records, records);
  for (const int threads : {1, 3}) {
    EXPECT_EQ(all_against_all({.threads = threads}, Selection(records), Selection(records)), expected);
  }
}

TEST(AlignRecords, KeepsTheOrderOfLargeAndSmallPairs) {
  const std::vector<Record> queries = random_records({30, 4200, 0}, 1);
  const std::vector<Record> targets = random_records({1, 4100, 50}, 2);
  EXPECT_EQ(all_against_all({.threads = 2}, Selection(queries), Selection(targets)),
            one_by_one(queries, targets));
}

TEST(AlignRecords, OfNoRecordsIsNothing) {
  const std::vector<Record> records = random_records({10, 10}, 1);
  EXPECT_THAT(all_against_all({}, Selection(records), Selection(records, {})), testing::IsEmpty());
}

TEST(AlignRecords, GivesRegionsInTheCoordinatesOfWholeRecords) {
  const std::vector<Record> records = random_records({10, 100}, 1);
  const Selection queries(records,
                          {{.record = 1, .begin = 20, .end = 50}, {.record = 1, .begin = 60, .end = 100}});
  const Selection targets(records, {{.record = 1, .begin = 10, .end = 90}});
  EXPECT_THAT(all_against_all({}, queries, targets),
              testing::ElementsAre("1:20-50 1:20-50 60 30=", "1:60-90 1:60-90 60 30="));
}

TEST(AlignRecords, ScoresEveryPairInOneAlphabet) {
  const std::vector<Record> records{{.name = "peptide", .letters = "GATTACA"},
                                    {.name = "protein", .letters = "MKWLEFPQIL"}};
  EXPECT_EQ(all_against_all({}, Selection(records), Selection(records)).front(), "0:0-7 0:0-7 37 7=");
}

TEST(AlignRecords, NamesTheFirstPairThatFails) {
  std::vector<Record> records = random_records(std::vector<std::size_t>(20, 30), 1);
  records[7].letters[3] = 'E';
  records[15].letters[3] = 'E';
  const AlignOptions options{.scoring = Scoring::preset("emboss", Alphabet::nucleotide)};
  const std::vector<Record> target = random_records({30}, 2);
  EXPECT_THAT([&] { all_against_all({.threads = 4}, Selection(records), Selection(target), options); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("r7 against r0: ")));
}

TEST(AlignRecords, ReportsProgressAndCanBeStopped) {
  const std::vector<Record> records = random_records(std::vector<std::size_t>(3000, 100), 1);
  ContextOptions where{.device = Device::cpu(), .threads = 2};
  double fraction = 0;
  where.on_progress = [&fraction, stop = where.cancellation](const Progress& progress) {
    fraction = progress.fraction;
    if (fraction > 0) {
      stop.request();
    }
  };
  EXPECT_THROW(all_against_all(where, Selection(records), Selection(records)), Cancelled);
  EXPECT_GT(fraction, 0);
  EXPECT_LT(fraction, 1);
}

/// A sink that makes a line of each pair on the workers, and collects them.
PairSink lines_into(std::string& all) {
  return {.format =
              [](const AlignedPairs& pairs, std::string& text) {
                AlignedPair pair;
                for (std::int64_t index = 0; index < pairs.size(); ++index) {
                  pairs.read(index, pair);
                  text += fmt::format("{} {} {}\n", pair.query.name, pair.target.name,
                                      describe(pair.records.query, pair.records.target, pair.alignment));
                }
              },
          .consume = [&all](const AlignedPairs& /*pairs*/, std::string_view text) { all += text; }};
}

TEST(AlignRecords, StreamsQueriesAndZipsSources) {
  std::vector<std::size_t> lengths(300, 40);
  lengths[100] = 4200;
  const std::vector<Record> queries = random_records(lengths, 1);
  lengths[7] = 0;
  const std::vector<Record> targets = random_records(lengths, 2);
  Context context({.device = Device::cpu(), .threads = 3, .max_memory = 1 << 20});
  std::string zipped;
  std::string against_first;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const auto line = [&](std::size_t target) {
      const Alignment alone = align(context, queries[index].letters, targets[target].letters);
      return fmt::format("r{} r{} {}\n", index, target, describe(index, target, alone));
    };
    zipped += line(index);
    against_first += line(0);
  }

  std::string lines;
  RecordList query_source(queries);
  RecordList target_source(targets);
  align_zipped(context, query_source, target_source, {}, lines_into(lines));
  EXPECT_EQ(lines, zipped);

  lines.clear();
  query_source = RecordList(queries);
  align_records(context, query_source, Selection(std::span(targets).first(1)), {}, lines_into(lines));
  EXPECT_EQ(lines, against_first);
}

TEST(Selection, RefusesARegionOutsideTheRecords) {
  const std::vector<Record> records = random_records({10}, 1);
  EXPECT_THROW(Selection(records, {{.record = 1}}), InputError);
  EXPECT_THROW(Selection(records, {{.begin = -1, .end = 5}}), InputError);
  EXPECT_THROW(Selection(records, {{.begin = 6, .end = 5}}), InputError);
  EXPECT_THROW(Selection(records, {{.begin = 0, .end = 11}}), InputError);
}

TEST(Selection, FindsThePairOnTheOtherStrand) {
  const std::vector<Record> targets = random_records({2000, 2000}, 1);
  std::vector<Record> queries = targets;
  EXPECT_FALSE(find_pair_on_other_strand(Selection(queries), Selection(targets)));
  queries[0].letters = reverse_complement(targets[1].letters);
  EXPECT_THAT(find_pair_on_other_strand(Selection(queries), Selection(targets)),
              testing::Optional(testing::FieldsAre(0U, 1U)));
}

}  // namespace
}  // namespace headrace::seq
