#include "headrace/seq/writer.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "headrace/seq/plot.hpp"
#include "seq/formats/variants.hpp"
#include "seq/formats/writers.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

// From one CIGAR letter for each column.
Alignment path(std::string_view edits, double score = 7, std::int64_t query_begin = 0,
               std::int64_t target_begin = 0) {
  Alignment alignment;
  for (const char edit : edits) {
    append(alignment.cigar, static_cast<Edit>(edit));
  }
  alignment.score = score;
  alignment.has_path = true;
  alignment.query_begin = query_begin;
  alignment.query_end = query_begin + std::ssize(edits) - count(alignment.cigar, Edit::deletion);
  alignment.target_begin = target_begin;
  alignment.target_end = target_begin + std::ssize(edits) - count(alignment.cigar, Edit::insertion);
  return alignment;
}

Alignment reversed(Alignment alignment) {
  alignment.reverse = true;
  return alignment;
}

struct Hit {
  std::size_t query = 0;
  std::size_t target = 0;
  Alignment alignment;
};

class Writer : public testing::Test {
 protected:
  std::string write(AlignmentFormat format, const std::vector<Hit>& hits, const std::string& name = "out") {
    io::Output output(folder / name);
    const auto writer = make_writer(format, output,
                                    {.queries = queries,
                                     .targets = targets,
                                     .scoring = Scoring::default_for(alphabet),
                                     .mode = "local",
                                     .command_line = "headrace\ta\nb"});
    for (const Hit& hit : hits) {
      writer->write(hit.query, hit.target, hit.alignment);
    }
    notes = writer->finish();
    output.commit();
    return test::read_file(folder / name);
  }

  std::string write(AlignmentFormat format, const Alignment& alignment) {
    return write(format, {{.alignment = alignment}});
  }

  void save_targets() const {
    std::string fasta;
    for (const Record& target : targets) {
      fasta += fmt::format(">{}\n{}\n", target.name, target.letters);
    }
    folder.write("targets.fa", fasta);
  }

  std::string run(const std::string& command) const { return test::run_oracle(folder, command); }

  // The records as they are after a trip through BAM.
  std::string through_samtools() const {
    return run("samtools view -b -o out.bam out && samtools view out.bam");
  }

  // The query's reverse complement is ggACTTAGa, of which ACTTAG is aligned.
  std::vector<Record> queries{{.name = "q", .letters = "tCTAAGTcc", .quality = "123456789"}};
  std::vector<Record> targets{{.name = "t", .letters = "TTTACTCAGCC"}};
  Alignment example = reversed(path("===X==", 7, 1, 3));
  Alphabet alphabet = Alphabet::nucleotide;
  std::vector<std::string> notes;
  test::TemporaryDirectory folder;
};

TEST_F(Writer, Paf) {
  EXPECT_EQ(write(AlignmentFormat::paf, example),
            "q\t9\t1\t7\t-\tt\t11\t3\t9\t5\t6\t255\tAS:i:7\tNM:i:1\tcg:Z:3=1X2=\n");
  EXPECT_THAT(write(AlignmentFormat::paf, path("=IID", -2.5)),
              EndsWith("\t1\t4\t255\tAS:f:-2.5\tNM:i:3\tcg:Z:1=2I1D\n"));
  EXPECT_THAT(write(AlignmentFormat::paf, path("=", 3e16)), HasSubstr("AS:i:30000000000000000\t"));
  EXPECT_EQ(write(AlignmentFormat::paf, path("", 0)),
            "q\t9\t0\t0\t+\tt\t11\t0\t0\t0\t0\t255\tAS:i:0\tNM:i:0\tcg:Z:\n");
}

TEST_F(Writer, AScoreAloneSuitsOnlyPafAndPair) {
  example.has_path = false;
  example.cigar.clear();
  EXPECT_EQ(write(AlignmentFormat::paf, example), "q\t9\t1\t7\t-\tt\t11\t3\t9\t0\t6\t255\tAS:i:7\n");
  EXPECT_THAT(write(AlignmentFormat::pair, example), EndsWith("# Score:      7\n"));
  EXPECT_THROW(write(AlignmentFormat::sam, example), InputError);
  EXPECT_THROW(AlignmentPlot(alphabet).add(queries[0], targets[0], example), InputError);
}

TEST_F(Writer, RefusesAnAlignmentOfOtherRecords) {
  EXPECT_THROW(write(AlignmentFormat::vcf, path("==========")), InputError);
  EXPECT_THROW(write(AlignmentFormat::paf, {{.query = 1, .alignment = example}}), InputError);
}

TEST_F(Writer, Fasta) {
  EXPECT_EQ(write(AlignmentFormat::fasta, reversed(path("===ID==", 7, 1, 3))),
            ">q range=2-7 strand=- score=7\nACTT-AG\n>t range=4-9\nACT-CAG\n");
}

TEST_F(Writer, PairNumbersTheReverseStrandDownwards) {
  EXPECT_EQ(write(AlignmentFormat::pair, example), R"(# Query:      q, 2-7 of 9, reverse strand
# Target:     t, 4-9 of 11
# Mode:       local
# Scoring:    match 2, mismatch 3, gap open 5, gap extend 2
# Score:      7
# Length:     6
# Identity:   5/6 (83.3%)
# Similarity: 5/6 (83.3%)
# Gaps:       0/6 (0.0%)

q 7 ACTTAG 2
    |||.||
t 4 ACTCAG 9
)");
}

TEST_F(Writer, PairMarksSimilarResiduesAndNumbersEveryBlock) {
  alphabet = Alphabet::protein;
  queries = {{.name = "short", .letters = "MIW"}};
  targets = {{.name = "t", .letters = "MVD" + std::string(59, 'G')}};
  const std::string text = write(AlignmentFormat::pair, path("=XX" + std::string(59, 'D')));
  EXPECT_THAT(text, HasSubstr("# Similarity: 2/62"));
  EXPECT_THAT(text, HasSubstr("--- 3\n         |:.  "));
  EXPECT_THAT(text, EndsWith("short  3 -- 3\n           \nt     61 GG 62\n"));
}

TEST_F(Writer, SamClipsAndReversesAsSamtoolsExpects) {
  HEADRACE_NEED_ORACLE("samtools");
  write(AlignmentFormat::sam, example);
  EXPECT_EQ(through_samtools(),
            "q\t16\tt\t4\t255\t2S3=1X2=1S\t*\t0\t0\tGGACTTAGA\t987654321\tAS:i:7\tNM:i:1\n");
  EXPECT_EQ(run("samtools fastq out 2>/dev/null"), "@q\nTCTAAGTCC\n+\n123456789\n");
  save_targets();
  EXPECT_THAT(run("samtools calmd out targets.fa"), HasSubstr("NM:i:1\tMD:Z:3C2"));
}

TEST_F(Writer, SamHasOnePrimaryLineForEachQuery) {
  HEADRACE_NEED_ORACLE("samtools");
  queries = {{.name = "rna", .letters = "ACGU"}, {.name = "lost", .letters = "XR*"}, {.name = "empty"}};
  targets = {{.name = "nothing"}, {.name = "worse", .letters = "AC"}, {.name = "better", .letters = "ACGT"}};
  write(AlignmentFormat::sam, {{0, 0, path("IIII", 9)},
                               {0, 1, path("==", 4.5)},
                               {0, 2, path("====", 8)},
                               {1, 1, path("", 0)},
                               {1, 2, path("", 0)},
                               {2, 2, path("DDDD", -13)}});
  EXPECT_EQ(through_samtools(),
            "rna\t0\tbetter\t1\t255\t4=\t*\t0\t0\tACGT\t*\tAS:i:8\tNM:i:0\n"
            "rna\t256\tworse\t1\t255\t2=2S\t*\t0\t0\t*\t*\tAS:f:4.5\tNM:i:0\n"
            "lost\t4\t*\t0\t0\t*\t*\t0\t0\tNRN\t*\tAS:i:0\n"
            "empty\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\tAS:i:-13\n");
}

TEST_F(Writer, SamAndVcfMakeNamesLegalAndDistinct) {
  HEADRACE_NEED_ORACLE("samtools");
  HEADRACE_NEED_ORACLE("bcftools");
  queries.clear();
  std::vector<Hit> hits;
  for (const std::string& name : std::vector<std::string>{"a", "a", "a_2", "@b,<é>", "*", "#c",
                                                          std::string(300, 'n'), std::string(301, 'n')}) {
    hits.push_back({.query = queries.size(), .target = queries.size(), .alignment = path("==")});
    queries.push_back({.name = name, .letters = "AC"});
  }
  targets = queries;
  write(AlignmentFormat::sam, hits);
  EXPECT_EQ(run("samtools view out | cut -f 1,3 | head -n 6"),
            "a\ta\na_3\ta_3\na_2\ta_2\n_b,<__>\t@b_____\n_\t_\n#c\t_c\n");
  EXPECT_EQ(run("samtools view out | cut -f 1 | sort -u | wc -l"), "8\n");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("changed 5 query names"), HasSubstr("'a' is written as 'a_3'")));
  write(AlignmentFormat::vcf, hits);
  EXPECT_EQ(run("bcftools view out | grep -c '^##contig'"), "8\n");
}

TEST_F(Writer, SamSplitsOperationsTooLongForBam) {
  Alignment alignment = path("=");
  append(alignment.cigar, Edit::deletion, 300'000'000);
  EXPECT_EQ(sam_cigar(alignment, 1 + (1 << 28)), "1=268435455D31564545D268435455S1S");
}

TEST_F(Writer, ProteinsAreLeftOutOfSamAndRefusedByVcf) {
  HEADRACE_NEED_ORACLE("samtools");
  alphabet = Alphabet::protein;
  queries = targets = {{.name = "p", .letters = "MEEP"}};
  write(AlignmentFormat::sam, path("===="));
  EXPECT_EQ(through_samtools(), "p\t0\tp\t1\t255\t4=\t*\t0\t0\t*\t*\tAS:i:7\tNM:i:0\n");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("cannot hold amino acids")));
  EXPECT_THROW(write(AlignmentFormat::vcf, std::vector<Hit>{}), InputError);
}

std::string variants_of(const std::string& query, const std::string& target, const Alignment& alignment) {
  std::string text;
  for (const Variant& variant :
       find_variants({.name = "q", .letters = query}, {.name = "t", .letters = target}, alignment)) {
    text += fmt::format("{}:{}>{} ", variant.position + 1, variant.reference, variant.alternative);
  }
  return text;
}

TEST(Variants, AreLeftAlignedAndAnchored) {
  EXPECT_EQ(variants_of("GCAT", "GCACAT", path("===DD=")), "1:GCA>G ");
  EXPECT_EQ(variants_of("AAAC", "AAC", path("==I=")), "1:A>AA ");
  EXPECT_EQ(variants_of("CT", "GCT", path("D==")), "1:GC>C ");
  EXPECT_EQ(variants_of("AT", "GAAAT", path("=D=", 7, 0, 2)), "1:GA>G ");
  EXPECT_EQ(variants_of("agguN", "ACCTN", path("=XX=X")), "2:C>G 3:C>G ");
}

TEST(Variants, MergeWhereTheyWouldOverlap) {
  EXPECT_EQ(variants_of("GTAT", "GCAAT", path("=X=D=")), "2:CA>T ");
  EXPECT_EQ(variants_of("AT", "GCT", path("DX=")), "1:GC>A ");
  EXPECT_EQ(variants_of("GAAT", "GAAT", path("=I=D=")), "");
}

TEST_F(Writer, VcfHasASampleForEachQuery) {
  targets = {{.name = "t", .letters = "ACGTAC"}};
  queries = {{.name = "a", .letters = "ACTTAG"},
             {.name = "b", .letters = "TCTT"},
             {.name = "c", .letters = "ACRTAC"},
             {.name = "d"}};
  EXPECT_THAT(
      write(AlignmentFormat::vcf,
            {{0, 0, path("==X==X")}, {1, 0, path("X=X=")}, {2, 0, path("==X===")}, {3, 0, path("DDDDDD")}}),
      EndsWith("FORMAT\ta\tb\tc\td\n"
               "t\t1\t.\tA\tT\t.\tPASS\t.\tGT\t0\t1\t0\t.\n"
               "t\t3\t.\tG\tN\t.\tPASS\t.\tGT\t.\t.\t1\t.\n"
               "t\t3\t.\tG\tT\t.\tPASS\t.\tGT\t1\t1\t.\t.\n"
               "t\t6\t.\tC\tG\t.\tPASS\t.\tGT\t1\t.\t0\t.\n"));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("ambiguity codes"), HasSubstr("left out 1 alignment")));
}

// Few letters and many edits, so that indels slide far and meet each other.
class RandomEdits {
 public:
  std::string letters(std::size_t length) {
    std::string text(length, 'A');
    std::ranges::generate(text, [this] { return letter(); });
    return text;
  }

  // Appends to `query` an edited copy of a part of the target.
  Alignment edit(const std::string& target, std::string& query) {
    const std::size_t begin = below(2) * below(target.size());
    const std::size_t end = target.size() - (below(2) * below(target.size() - begin));
    const std::size_t query_begin = query.size();
    std::string edits;
    for (std::size_t position = begin; position < end || query.size() == query_begin || below(6) == 0;) {
      const std::size_t choice = below(10);
      if (position == end || choice == 0) {
        query += letter();
        edits += 'I';
      } else if (choice == 1) {
        edits += 'D';
        ++position;
      } else {
        query += choice == 2 ? letter() : target[position];
        edits += query.back() == target[position++] ? '=' : 'X';
      }
    }
    return path(edits, 0, static_cast<std::int64_t>(query_begin), static_cast<std::int64_t>(begin));
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  char letter() { return "AAAAAACCCCGN"[below(12)]; }

  std::mt19937 random_{1};
};

TEST_F(Writer, VcfIsNormalAndRebuildsEachQuery) {
  HEADRACE_NEED_ORACLE("bcftools");
  RandomEdits random;
  targets.clear();
  for (int index = 0; index < 200; ++index) {
    targets.push_back({.name = fmt::format("t{}", index), .letters = random.letters(1 + random.below(25))});
  }
  queries = {{.name = "forward"}, {.name = "reverse"}};
  std::vector<Hit> hits;
  std::vector<std::string> expected(queries.size());
  for (std::size_t query = 0; query < queries.size(); ++query) {
    for (std::size_t target = 0; target < targets.size(); ++target) {
      std::string sample = targets[target].letters;
      const Alignment alignment = random.edit(sample, queries[query].letters);
      sample.replace(sample.begin() + alignment.target_begin, sample.begin() + alignment.target_end,
                     queries[query].letters.begin() + alignment.query_begin, queries[query].letters.end());
      expected[query] += fmt::format(">{}\n{}\n", targets[target].name, sample);
      hits.push_back({.query = query, .target = target, .alignment = alignment});
    }
  }
  queries[1].letters = reverse_complement(queries[1].letters);
  for (Hit& hit : std::span(hits).last(targets.size())) {
    hit.alignment.reverse = true;
    hit.alignment.query_begin =
        queries[1].length() -
        std::exchange(hit.alignment.query_end, queries[1].length() - hit.alignment.query_begin);
  }
  write(AlignmentFormat::vcf, hits, "out.vcf.gz");
  save_targets();

  EXPECT_EQ(run("bcftools norm -f targets.fa out.vcf.gz 2>/dev/null | grep -v '^#'"),
            run("bcftools view -H out.vcf.gz"));
  run("bcftools index out.vcf.gz");
  for (std::size_t query = 0; query < queries.size(); ++query) {
    EXPECT_EQ(run("bcftools consensus -f targets.fa -s " + queries[query].name + " out.vcf.gz 2>/dev/null"),
              expected[query]);
  }
}

std::string svg_of(const AlignmentPlot& plot) {
  return io::render(plot.draw(), io::ImageFormat::svg);
}

TEST(AlignmentPlot, StaysSmallForAGenome) {
  Alignment alignment = path("");
  for (int repeat = 0; repeat < 50'000; ++repeat) {
    append(alignment.cigar, Edit::match, 99);
    append(alignment.cigar, Edit::mismatch);
  }
  alignment.query_end = alignment.target_end = 5'000'000;
  const Record genome{.name = "E<coli", .letters = std::string(5'000'000, 'A')};
  AlignmentPlot plot(Alphabet::nucleotide);
  plot.add(genome, genome, alignment);
  const std::string svg = svg_of(plot);
  EXPECT_THAT(svg, HasSubstr("score 7, 99.0% identity over 5,000,000 columns"));
  EXPECT_THAT(svg, HasSubstr("target E&lt;coli (Mb)"));
  EXPECT_LT(svg.size(), 50'000U);
}

TEST(AlignmentPlot, DrawsTheBestOfMany) {
  const Record record{.name = "p", .letters = "MEEP"};
  AlignmentPlot plot(Alphabet::protein);
  for (int index = 0; index < 20; ++index) {
    plot.add(record, record, path("====", index * 7 % 20));
  }
  EXPECT_THAT(svg_of(plot),
              testing::AllOf(HasSubstr("the 12 best of 20"), HasSubstr("score 19,"), HasSubstr("score 8,"),
                             Not(HasSubstr("score 7,")), HasSubstr("(residues)")));
}

TEST(AlignmentPlot, CopesWithEmptyRecords) {
  AlignmentPlot plot(Alphabet::nucleotide);
  plot.add({.name = "q"}, {.name = "t"}, path("", 0));
  EXPECT_THAT(svg_of(plot), testing::AllOf(HasSubstr("nothing aligned"), Not(HasSubstr("nan"))));
}

TEST(Cigar, AppendMergesRunsAndSkipsEmptyOnes) {
  Cigar cigar = path("==X").cigar;
  append(cigar, Edit::insertion, 0);
  append(cigar, Edit::mismatch, 11);
  EXPECT_EQ(to_string(cigar), "2=12X");
  EXPECT_EQ(columns(cigar), 14);
}

}  // namespace
}  // namespace headrace::seq
