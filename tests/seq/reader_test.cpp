#include "headrace/seq/reader.hpp"

#include <gmock/gmock.h>

#include "headrace/seq/region.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

using namespace std::literals;
using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

SequenceFile parse(const std::string& text) {
  return read_sequences(io::Input::from_memory("data/my reads.fa.gz", text));
}

void expect_errors(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(error_of([&] { parse(text); }), HasSubstr(message)) << text;
  }
}

TEST(SequenceReader, ReadsTheReferenceForms) {
  const auto folder = test::data_path("seq/formats");
  HEADRACE_NEED_DATA(folder);
  const std::vector<std::pair<std::string, std::vector<std::int64_t>>> files{
      {"example.fastq", {25, 25, 25}},
      {"example_dos.fastq", {25, 25, 25}},
      {"example.fastq.bgz", {25, 25, 25}},
      {"tricky.fastq", {36, 36, 36, 36}},
      {"wrapping_original_sanger.fastq", {135, 131, 144}},
      {"zero_length.fastq", {47, 127, 0, 38, 68}},
      {"misc_dna_original_sanger.fastq", {41, 41, 41, 30}},
      {"misc_rna_original_sanger.fastq", {41, 41, 41, 30}},
      {"no_final_newline.fa", {107}},
      {"comment_lines.fa", {79, 33}},
      {"gapped.fa", {378 - 60, 382 - 71}},
      {"duplicate_ids.fa", {5, 4, 5, 5, 5}}};
  for (const auto& [name, expected] : files) {
    std::vector<std::int64_t> lengths;
    for (const Record& record : read_sequences(folder / name).records) {
      lengths.push_back(record.length());
    }
    EXPECT_EQ(lengths, expected) << name;
  }
  EXPECT_THAT(
      error_of([&] { read_sequences(folder / "error_short_qual.fastq"); }),
      HasSubstr(".fastq:12: record 'SLXA-B3_649_FC8437_R1_1_1_850_123' has 25 letters but 24 qualities"));
  EXPECT_THAT(error_of([&] { read_sequences(folder / "error_trunc_in_qual.fastq"); }),
              HasSubstr(":20: the file is cut off"));
}

TEST(SequenceReader, ReadsUntidyFasta) {
  const SequenceFile file = parse(
      "\n;old comment\n> a\tfirst one \nAC gt\t\n\n# note\n "
      "RYU*\xC2\xA0N\n>empty\xC2\xA0\n\xEF\xBB\xBF>b\x01other\nA");
  EXPECT_THAT(
      file.records,
      ElementsAre(Record{.name = "a", .description = "first one", .letters = "ACgtRYU*N"},
                  Record{.name = "empty"}, Record{.name = "b", .description = "\x01other", .letters = "A"}));
  EXPECT_THAT(file.notes, ElementsAre());
}

TEST(SequenceReader, NotesWhatItChanges) {
  const SequenceFile file = parse(">a\nAC\nG-.T\n>\nA\n>a\nC-\n");
  EXPECT_THAT(file.records,
              ElementsAre(Record{.name = "a", .letters = "ACGT"},
                          Record{.name = "my_reads_2", .letters = "A"}, Record{.name = "a", .letters = "C"}));
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("removed 3 gap signs ('-' or '.'), the first on line 3"),
                                      HasSubstr("1 header has no name, the first on line 4"),
                                      HasSubstr("several records are called 'a'")));
}

TEST(SequenceReader, ReadsVeryLongLines) {
  const std::string letters(3'000'000, 'N');
  const std::string description(200'000, 'd');
  const std::string quality(letters.size(), '@');
  const Record expected{.name = "chr", .description = description, .letters = letters};
  EXPECT_TRUE(parse("#" + description + "\n>chr " + description + "\n" + letters).records ==
              std::vector{expected});
  EXPECT_TRUE(parse("@chr\n" + letters + "\n+\n" + quality + "\n").records.at(0).quality == quality);
  EXPECT_THAT(error_of([&] { parse(">chr\n" + letters + "\nAC?\n"); }), HasSubstr(":3: '?'"));
}

TEST(SequenceReader, GapsInFastqTakeTheirQualitiesAlong) {
  EXPECT_THAT(parse("@a\nA-C\n.G\n+\n123\n45\n").records,
              ElementsAre(Record{.name = "a", .letters = "ACG", .quality = "135"}));
}

TEST(SequenceReader, NamesAHeaderlessSequenceAfterItsFile) {
  for (const std::string text : {"acgt\nAC\n", "ACG TAC GTA C\n", "ACGT\nACGTACGT\n", "HEAGAWGHEE",
                                 "malwmrllpl lallalwgpd\npaaafv\n", "GTGYCAGCMGCCGCGGTAA", "MKV*"}) {
    std::string letters = text;
    std::erase_if(letters, [](char character) { return character <= ' '; });
    EXPECT_THAT(parse(text).records, ElementsAre(Record{.name = "my_reads", .letters = letters}));
  }
}

TEST(SequenceReader, DoesNotTakeWordsForAProtein) {
  const std::string bases = std::string(60, 'A') + "\n" + std::string(60, 'C') + "\n";
  for (const std::string& text :
       {"hello world"s, "Access denied"s, "this is a test file\n"s, "THE CAT SAT ON THE MAT."s,
        "name\nsample\nvalid\n"s, "Not Found"s, "chrM\n" + bases, "human\n" + bases, "---"s}) {
    EXPECT_THAT(error_of([&] { parse(text); }), HasSubstr(":1: this looks like text")) << text;
  }
}

TEST(SequenceReader, NamesOtherFormats) {
  expect_errors({{"LOCUS       X 5 bp\n", ":1: this looks like GenBank"},
                 {"ID   X; SV 1;\n", "EMBL"},
                 {"@HD\tVN:1.6\n", "SAM"},
                 {"r1\t0\tchr\t1\n", "a table"},
                 {"##fileformat=VCFv4.2\nchr\t1\t.\n", ":2: this looks like a table"},
                 {"\n<!DOCTYPE html>\n", ":2: this looks like HTML"},
                 {"\177ELF\2\1\0"s, "binary data"},
                 {">\0a\0\n\0"s, "UTF-16"},
                 {"KEY=value\n", ":1: this is not FASTA or FASTQ"},
                 {"", "no sequences"},
                 {"# only this\n\n", "no sequences"}});
}

TEST(SequenceReader, FastaErrorsGiveLineAndCause) {
  expect_errors({{">a\nACGT\n  61 acgt\n", "my reads.fa.gz:3: '6' is not a sequence letter"},
                 {">a\nACGT>b\nAC\n", "lack a final newline"},
                 {">a\nAC\0\0"s, R"(:2: '\x00')"},
                 {">a\0\0"s, ":1: the header holds binary data"},
                 {"My genes\n>a\nACGT\n", ":2: there is text before this first header"},
                 {">a\nAC\n@b\nAC\n+\nII\n", ":3: '@'"}});
}

TEST(SequenceReader, FastqErrorsGiveLineAndCause) {
  expect_errors({{"@a\nACGT\n", ":2: the file is cut off"},
                 {"@a\nACGT\n@b\n", ":3: record 'a' has no '+' line"},
                 {"@a\nACGT\n+\n", ":3: the file is cut off"},
                 {"@a\nACGT\n+\nIIIII\n", ":4: record 'a' has 4 letters but 5 qualities"},
                 {"@a\nACGT\n+\nII I\n", ":4: ' ' is not a quality"},
                 {"@a\nAC\n+\nII\n>b\n", ":5: expected a FASTQ header"}});
}

TEST(SequenceReader, StreamsIntoOneRecord) {
  SequenceReader reader(io::Input::from_memory("reads", "@a one\nAC\n+\nII\n@b\nG\n+\n#\n"));
  Record record;
  ASSERT_TRUE(reader.next(record));
  ASSERT_TRUE(reader.next(record));
  EXPECT_EQ(record, (Record{.name = "b", .letters = "G", .quality = "#"}));
  EXPECT_FALSE(reader.next(record));
  EXPECT_FALSE(reader.next(record));
}

Region region_of(std::string_view text) {
  const std::string letters(2000, 'A');
  const std::vector<Record> records{{.name = "chr", .letters = letters},
                                    {.name = "HLA:01:02", .letters = letters},
                                    {.name = "chr:5-9", .letters = "ACGTA"},
                                    {.name = "twice"},
                                    {.name = "twice"}};
  return find_region(text, records);
}

TEST(Region, Forms) {
  EXPECT_EQ(region_of("chr"), (Region{0, 0, 2000}));
  EXPECT_EQ(region_of("chr:1,001-2,000"), (Region{0, 1000, 2000}));
  EXPECT_EQ(region_of("chr:7-7"), (Region{0, 6, 7}));
  EXPECT_EQ(region_of("chr:7-"), (Region{0, 6, 2000}));
  EXPECT_EQ(region_of("chr:7"), (Region{0, 6, 2000}));
  EXPECT_EQ(region_of("chr:-7"), (Region{0, 0, 7}));
  EXPECT_EQ(region_of("HLA:01:02"), (Region{1, 0, 2000}));
  EXPECT_EQ(region_of("HLA:01:02:3-4"), (Region{1, 2, 4}));
  EXPECT_EQ(region_of("{chr}:5-9"), (Region{0, 4, 9}));
  EXPECT_EQ(region_of("{chr:5-9}"), (Region{2, 0, 5}));
}

TEST(Region, Errors) {
  const std::vector<std::pair<std::string, std::string>> cases{{"chr:0-5", "positions start at 1"},
                                                               {"chr:9-5", "start is after its end"},
                                                               {"chr:1-2001", "has only 2000 letters"},
                                                               {"chr:2001-", "has only 2000 letters"},
                                                               {"chr:1..5", "not a range"},
                                                               {"chr:", "not a range"},
                                                               {"chr:1--5", "not a range"},
                                                               {"chr:1-99999999999999999999", "not a range"},
                                                               {"Chr:1-5", "no record is called 'Chr'"},
                                                               {"1-5", "a name such as 'chr'"},
                                                               {"twice", "2 records are called"},
                                                               {"chr:5-9", "write {chr:5-9} or {chr}:5-9"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(error_of([&] { region_of(text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace headrace::seq
