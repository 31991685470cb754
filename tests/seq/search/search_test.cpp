// The search against a textbook alignment of every pair, in every frame.
#include "headrace/seq/search.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "headrace/seq/genetic_code.hpp"
#include "seq/align/reference.hpp"
#include "seq/letters.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using headrace::test::error_of;
using testing::HasSubstr;

constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYVarndBZXUOJ*";
constexpr std::string_view bases = "ACGTACGTACGTacgtN";

// Gives a few letters at a time, whatever it is asked for.
class SmallBatches final : public RecordSource {
 public:
  SmallBatches(std::span<const Record> records, std::int64_t letters)
      : list_(records, "db.fa"), letters_(letters) {}

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override {
    BatchLimits smaller = limits;
    smaller.letters = std::min(limits.letters, letters_);
    return list_.next_batch(batch, smaller);
  }
  std::string name() const override { return list_.name(); }
  std::optional<std::int64_t> expected_letters() const override { return std::nullopt; }

 private:
  RecordList list_;
  std::int64_t letters_;
};

std::string read_frame(const std::string& letters, int frame, bool translated) {
  const std::string strand = upper_case(frame < 0 ? reverse_complement(letters) : letters);
  static const GeneticCode code;
  return translated ? code.translate(std::string_view(strand).substr(
                          std::min<std::size_t>(std::abs(frame) - 1, strand.size())))
                    : strand;
}

// In the order in which ties are broken.
std::vector<int> frames_of(const Record& record, const SearchOptions& options, Translate side) {
  const bool both = options.strand == Strand::both;
  if (options.translate != side) {
    const bool dna = options.scoring->matrix.alphabet() == Alphabet::nucleotide;
    return dna && both && side == Translate::queries ? std::vector{1, -1} : std::vector{1};
  }
  std::vector<int> frames{1, 2, 3};
  for (int index = 0; both && index < 3; ++index) {
    frames.push_back(
        -1 - (side == Translate::queries ? index : static_cast<int>((record.length() + 3 - index) % 3)));
  }
  return frames;
}

HitSide side_of(const Record& record, int frame, bool translated, std::int64_t begin, std::int64_t end) {
  const auto in_strand = [&](std::int64_t letter) {
    return translated ? std::abs(frame) - 1 + 3 * letter : letter;
  };
  return {.header = record.name,
          .length = record.length(),
          .frame = frame,
          .begin = frame > 0 ? in_strand(begin) : record.length() - in_strand(end),
          .end = frame > 0 ? in_strand(end) : record.length() - in_strand(begin),
          .letters = read_frame(record.letters, frame, translated).substr(begin, end - begin)};
}

Hit reference_hit(const Record& query, const Record& target, const SearchOptions& options) {
  const bool query_translated = options.translate == Translate::queries;
  const bool target_translated = options.translate == Translate::database;
  Hit best;
  for (const int query_frame : frames_of(query, options, Translate::queries)) {
    for (const int target_frame : frames_of(target, options, Translate::database)) {
      const Alignment found = test::reference_align(
          read_frame(query.letters, query_frame, query_translated),
          read_frame(target.letters, target_frame, target_translated), {.scoring = options.scoring});
      if (found.score > best.score) {
        best = {
            .query = side_of(query, query_frame, query_translated, found.query_begin, found.query_end),
            .target = side_of(target, target_frame, target_translated, found.target_begin, found.target_end),
            .score = found.score,
            .cigar = found.cigar};
      }
    }
  }
  if (query_translated || target_translated) {
    (query_translated ? best.target : best.query).frame = 0;
  } else if (best.query.frame < 0) {
    std::swap(best.query.frame, best.target.frame);
    best.query.letters = reverse_complement(best.query.letters);
    best.target.letters = reverse_complement(best.target.letters);
    std::ranges::reverse(best.cigar);
  }
  return best;
}

std::vector<Hit> reference_search(const std::vector<Record>& queries, const std::vector<Record>& database,
                                  const SearchOptions& options) {
  std::vector<Hit> all;
  for (const Record& query : queries) {
    std::vector<Hit> hits;
    hits.reserve(database.size());
    for (const Record& target : database) {
      hits.push_back(reference_hit(query, target, options));
    }
    std::ranges::stable_sort(hits, std::greater(), &Hit::score);
    hits.resize(std::min(std::ssize(hits), options.top));
    std::ranges::copy_if(hits, std::back_inserter(all),
                         [&](const Hit& hit) { return hit.score > 0 && hit.score >= options.min_score; });
  }
  return all;
}

std::string describe(const std::vector<Hit>& hits) {
  const auto side = [](const HitSide& each) {
    return fmt::format("{} ({}) frame {} [{}, {}) {}", each.header, each.length, each.frame, each.begin,
                       each.end, each.letters);
  };
  std::string text;
  for (const Hit& hit : hits) {
    text +=
        fmt::format("{} | {} | {} {}\n", side(hit.query), side(hit.target), hit.score, to_string(hit.cigar));
  }
  return text;
}

class SearchTest : public headrace::test::BackendTest {
 protected:
  std::string letters(std::string_view alphabet, std::size_t length) {
    std::string text(length, ' ');
    std::ranges::generate(text, [&] { return alphabet[random_() % alphabet.size()]; });
    return text;
  }

  std::vector<Record> records(std::string_view alphabet, int count, std::size_t longest) {
    std::vector<Record> made;
    made.reserve(count);
    for (int index = 0; index < count; ++index) {
      made.push_back({.name = fmt::format("r{}", index), .letters = letters(alphabet, random_() % longest)});
    }
    return made;
  }

  std::vector<Hit> run(const std::vector<Record>& queries, const std::vector<Record>& database,
                       const SearchOptions& options, std::int64_t batch_letters = 1 << 30) {
    SmallBatches source(database, batch_letters);
    return search(context(), queries, source, options);
  }

  void expect_reference(const std::vector<Record>& queries, const std::vector<Record>& database,
                        SearchOptions options, std::int64_t small_batch) {
    options.max_evalue = SearchOptions::any_evalue;
    const std::string expected = describe(reference_search(queries, database, options));
    EXPECT_NE(expected, "");
    EXPECT_EQ(describe(run(queries, database, options)), expected);
    EXPECT_EQ(describe(run(queries, database, options, small_batch)), expected);
  }

 private:
  std::mt19937 random_{1};
};

// The kernels have tests of their own on each vector target and in each thread order.
std::vector<headrace::test::Backend> some_backends() {
  std::vector<headrace::test::Backend> all = headrace::test::backends();
  std::erase_if(all, [](const auto& backend) {
    return backend.vector_target != 0 || backend.name == "emulator_reverse";
  });
  return all;
}

HEADRACE_TEST_ON(SearchTest, some_backends());

const Scoring blastp = Scoring::default_for(Alphabet::protein);
const Scoring blastn = Scoring::default_for(Alphabet::nucleotide);

TEST_P(SearchTest, RanksProteinsByScoreAndThenByOrder) {
  std::vector<Record> queries = records(amino_acids, 3, 40);
  queries.push_back({.name = "empty"});
  std::vector<Record> database = records(amino_acids, 150, 50);
  // Equal scores, of which the later are longer and so are scored first.
  for (std::size_t index = 10; index < database.size(); index += 13) {
    database[index].letters = queries[0].letters + std::string(index / 10, '*');
  }
  expect_reference(queries, database, {.scoring = blastp, .top = 4}, 900);
  expect_reference(queries, database, {.scoring = blastp, .top = 1000, .min_score = 21}, 900);
}

TEST_P(SearchTest, TakesManyQueries) {
  expect_reference(records(amino_acids, emulated() ? 60 : 300, 90),
                   records(amino_acids, emulated() ? 5 : 70, 20), {.scoring = blastp, .top = 2}, 300);
}

TEST_P(SearchTest, ScoresInFractionsAndWithFreeLongGaps) {
  const std::vector<Record> queries = records(bases, 2, 30);
  const std::vector<Record> database = records(bases, 12, 200);
  expect_reference(queries, database,
                   {.scoring = Scoring::preset("emboss", Alphabet::nucleotide), .min_score = 30.5}, 150);
  expect_reference(queries, database, {.scoring = test::dna(2, 3, 4, 0), .top = 3}, 150);
}

TEST_P(SearchTest, FindsDnaOnBothStrandsAcrossCuts) {
  const std::vector<Record> queries{{.name = "q", .letters = letters("ACGT", 30)}};
  const std::string gapped = queries[0].letters.substr(0, 15) + "NNNNNNNNN" + queries[0].letters.substr(15);
  std::vector<Record> database;
  for (const std::size_t place : {0, 1480, 4070, 4090, 4125, 4200}) {
    std::string text = letters(bases, 4300);
    text.replace(place, gapped.size(), place % 20 == 0 ? gapped : reverse_complement(gapped));
    database.push_back({.name = fmt::format("at{}", place), .letters = text});
  }
  database.push_back({.name = "twice", .letters = gapped + letters(bases, 4300) + gapped});
  expect_reference(queries, database, {.scoring = blastn}, 2900);
  expect_reference(queries, database, {.scoring = blastn, .strand = Strand::forward}, 2900);
}

TEST_P(SearchTest, TranslatesEitherSide) {
  std::vector<Record> dna = records(bases, 8, 100);
  dna.push_back({.name = "short", .letters = "AC"});
  std::vector<Record> proteins;
  for (const int frame : {1, 2, 3, -1, -2, -3}) {
    dna.push_back({.name = fmt::format("gene{}", frame), .letters = letters(bases, 60 + frame)});
    proteins.push_back({.name = fmt::format("frame{}", frame),
                        .letters = read_frame(dna.back().letters, frame, true).substr(3)});
  }
  for (const Strand strand : {Strand::both, Strand::forward}) {
    expect_reference(dna, proteins,
                     {.scoring = blastp, .top = 2, .translate = Translate::queries, .strand = strand}, 40);
    expect_reference(proteins, dna,
                     {.scoring = blastp, .top = 3, .translate = Translate::database, .strand = strand}, 250);
  }
}

TEST_P(SearchTest, TranslatesALongRecordInPieces) {
  const std::string gene = letters("ACGT", 36);
  const std::vector<Record> protein{{.name = "p", .letters = GeneticCode().translate(gene)}};
  std::vector<Record> database;
  for (const std::string& copy : {gene, reverse_complement(gene)}) {
    std::string text = letters(bases, 4080 + database.size());
    text.append(copy).append(letters(bases, 600)).append(copy).append(letters(bases, 7));
    database.push_back({.name = "chromosome", .letters = text});
  }
  expect_reference(protein, database, {.scoring = blastp, .translate = Translate::database}, 1025);
}

TEST_P(SearchTest, AnEvalueLimitOnlyDropsHits) {
  for (const auto& [alphabet, scoring] : {std::pair(amino_acids, blastp), std::pair(bases, blastn)}) {
    const std::vector<Record> queries = records(alphabet, 3, 60);
    const std::vector<Record> database = records(alphabet, 100, 80);
    std::vector<Hit> all =
        run(queries, database, {.scoring = scoring, .max_evalue = SearchOptions::any_evalue});
    EXPECT_GT(std::erase_if(all, [](const Hit& hit) { return hit.evalue > 5; }), 0);
    EXPECT_FALSE(all.empty());
    EXPECT_EQ(describe(run(queries, database, {.scoring = scoring, .max_evalue = 5}, 1000)), describe(all));
  }
}

TEST_P(SearchTest, TakesEmptyInput) {
  const std::vector<Record> some{{.name = "a", .letters = "MKVLE"}};
  const std::vector<Record> blank{{.name = "blank"}};
  EXPECT_TRUE(run({}, some, {.scoring = blastp}).empty());
  EXPECT_TRUE(run(some, {}, {}).empty());
  EXPECT_TRUE(run(some, blank, {}).empty());
  EXPECT_TRUE(run(blank, some, {.scoring = blastp}).empty());
}

TEST_P(SearchTest, NamesALetterThatCannotBeScored) {
  const std::vector<Record> good{{.name = "good", .letters = "ACGTACGT"}};
  const std::vector<Record> bad{good[0], {.name = "bad", .letters = std::string(700, 'A') + "eF"}};
  EXPECT_THAT(error_of([&] { run(good, bad, {}, 300); }),
              HasSubstr("db.fa: letter 701 of 'bad' is 'e', which the nucleotide matrix"));
  EXPECT_THAT(error_of([&] { run(bad, good, {.scoring = blastn}); }),
              HasSubstr("the queries: letter 701 of 'bad'"));
  EXPECT_THAT(error_of([&] { run(good, bad, {.translate = Translate::database}); }),
              HasSubstr("'e', which is not a nucleotide"));
  EXPECT_THAT(error_of([&] { run(good, {{.name = "gap", .letters = "MK-V"}}, {.scoring = blastp}); }),
              HasSubstr("is '-'"));
}

TEST(SearchOptions, AreChecked) {
  Context context;
  const auto error = [&](const SearchOptions& options) {
    RecordList nothing({});
    return error_of([&] { search(context, {}, nothing, options); });
  };
  EXPECT_THAT(error({.top = 0}), HasSubstr("at least 1"));
  EXPECT_THAT(error({.max_evalue = -1}), HasSubstr("zero or more"));
  EXPECT_THAT(error({.genetic_code = 7}), HasSubstr("no genetic code 7"));
  EXPECT_THAT(error({.scoring = blastn, .translate = Translate::queries}),
              HasSubstr("a scoring for proteins"));
}

}  // namespace
}  // namespace headrace::seq
