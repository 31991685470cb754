#include "headrace/seq/batch.hpp"

#include <gmock/gmock.h>

#include <random>

#include "headrace/seq/reader.hpp"
#include "support/backends.hpp"
#include "support/oracle.hpp"

namespace headrace::seq {
namespace {

struct Reading {
  std::vector<Record> records;
  std::vector<std::string> notes;
  std::string error;
};

SequenceReader reader_of(const std::string& text) {
  return SequenceReader(io::Input::from_memory("file.fa", text));
}

Reading one_by_one(const std::string& text) {
  Reading reading;
  try {
    SequenceReader reader = reader_of(text);
    for (Record record; reader.next(record);) {
      reading.records.push_back(record);
    }
    reading.notes = reader.notes();
  } catch (const InputError& error) {
    reading.error = error.what();
  }
  return reading;
}

// Joins the pieces, and checks what each batch says of itself.
void join_batches(RecordSource& source, const BatchLimits& limits, std::vector<Record>& records) {
  Record open;
  bool was_short = false;
  for (RecordBatch batch; source.next_batch(batch, limits);) {
    ASSERT_FALSE(was_short) << "only the last batch may end before a limit";
    was_short = batch.size() < limits.records && batch.total_letters() < limits.letters;
    ASSERT_EQ(batch.first_record, std::ssize(records));
    ASSERT_EQ(batch.first_offset, open.length());
    ASSERT_LE(batch.size(), limits.records);
    ASSERT_EQ(batch.starts.back(), std::ssize(batch.text));
    ASSERT_EQ(batch.header_starts.back(), std::ssize(batch.headers));
    ASSERT_TRUE(batch.qualities.empty() || batch.qualities.size() == batch.text.size());
    ASSERT_TRUE(limits.split_records || !batch.unfinished);
    ASSERT_LT(batch.total_letters() - batch.length(batch.size() - 1), limits.letters);
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      ASSERT_EQ(batch.text[batch.starts[index + 1] - 1], '\n');
      const Record piece = batch.record(index);
      open.name = piece.name;
      open.description = piece.description;
      open.letters += piece.letters;
      open.quality += piece.quality;
      if (index + 1 < batch.size() || !batch.unfinished) {
        records.push_back(std::exchange(open, {}));
      }
    }
  }
}

Reading in_batches(const std::string& text, const BatchLimits& limits) {
  Reading reading;
  try {
    SequenceReader reader = reader_of(text);
    join_batches(reader, limits, reading.records);
    reading.notes = reader.notes();
  } catch (const InputError& error) {
    reading.error = error.what();
  }
  return reading;
}

std::vector<BatchLimits> some_limits() {
  std::vector<BatchLimits> all;
  for (const bool split : {false, true}) {
    for (const auto& [letters, records] :
         {std::pair{1, 1000}, {1000, 3}, {70'000, 1000}, {1 << 24, 1 << 20}}) {
      all.push_back({.letters = letters, .records = records, .split_records = split, .keep_qualities = true});
    }
  }
  return all;
}

void expect_batches_equal_records(const std::string& text) {
  const Reading expected = one_by_one(text);
  for (const BatchLimits& limits : some_limits()) {
    const Reading actual = in_batches(text, limits);
    EXPECT_EQ(actual.error, expected.error);
    EXPECT_EQ(actual.notes, expected.notes);
    EXPECT_TRUE(actual.records == expected.records) << text.substr(0, 200);
  }
}

std::string random_file(std::mt19937& random, bool fastq, int records, int longest, int width) {
  std::string text;
  for (int record = 0; record < records; ++record) {
    text += (fastq ? "@r" : ">r") + std::to_string(record);
    text += record % 3 == 0 ? "\n" : " some " + std::string(random() % 90, 'x') + "words\n";
    const auto length = static_cast<int>(random() % longest);
    for (int index = 0; index < length; ++index) {
      text += "ACGTacgtNZz*"[random() % 12];
      text += (index + 1) % width == 0 && index + 1 < length ? "\n" : "";
    }
    text += fastq ? "\n+\n" + std::string(length, "I@+"[record % 3]) + "\n" : "\n";
  }
  return text;
}

TEST(RecordBatch, EqualsRecordsOnTheReferenceForms) {
  const auto folder = test::data_path("seq/formats");
  HEADRACE_NEED_DATA(folder);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(entry.path());
    expect_batches_equal_records(test::read_file(entry.path()));
  }
}

// The fast paths have a version for each vector target.
using FastReading = test::BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(FastReading);

TEST_P(FastReading, EqualsCarefulReading) {
  std::mt19937 random(5);
  const std::string plain = random_file(random, false, 100, 5000, 61);
  std::string untidy;
  for (const char character : plain) {
    untidy += character == '\n' ? "\t\n" : std::string(1, character);
  }
  EXPECT_TRUE(one_by_one(plain).records == one_by_one(untidy).records);
  EXPECT_EQ(one_by_one(plain + "?").error, one_by_one(untidy + "?").error);
}

TEST_P(FastReading, TreatsEveryByteAsTheCarefulParserDoes) {
  const std::string end = "\n#" + std::string(70, '#');
  for (int byte = 0; byte < 256; ++byte) {
    for (std::string text :
         {">a_b c\nAC\n>z", ">a b_\nAC\n>z", ">a\nA_C\n>z", "@a\nAC\n+_\nII", "@a\nAC\n+\nI_"}) {
      text[text.find('_')] = static_cast<char>(byte);
      const Reading careful = one_by_one(text);
      const Reading fast = in_batches(text + end, {.keep_qualities = true});
      EXPECT_EQ(fast.error.empty(), careful.error.empty()) << byte;
      EXPECT_TRUE(fast.records == careful.records) << byte;
    }
  }
}

TEST_P(FastReading, BatchesEqualRecordsOnLargeFiles) {
  std::mt19937 random(1);
  expect_batches_equal_records(random_file(random, false, 1500, 300, 60));
  expect_batches_equal_records(random_file(random, true, 1500, 200, 1000));
  expect_batches_equal_records(random_file(random, false, 3, 400'000, 70));
  expect_batches_equal_records(random_file(random, false, 3, 400'000, 1 << 30));
}

TEST_P(FastReading, BatchesEqualRecordsOnDamagedFiles) {
  std::mt19937 random(2);
  const std::vector<std::string> damage{" ",    "  ",      "\t", "\n",          "\r\n", "-",
                                        ">",    "@",       "+",  "\n#",         "\n>",  "\xC2\xA0",
                                        "\x01", {"\0", 1}, "7",  "\xEF\xBB\xBF"};
  for (int round = 0; round < 300; ++round) {
    std::string text = random_file(random, round % 2 == 0, 8, 100, round % 4 < 2 ? 40 : 1000);
    const std::size_t line_end = std::min(text.find('\n', random() % text.size()), text.size() - 1);
    const std::array places{random() % text.size(), line_end, line_end + 1,
                            std::min(line_end + 2, text.size())};
    text.insert(places[random() % places.size()], damage[random() % damage.size()]);
    expect_batches_equal_records(round % 7 == 0 ? text.substr(0, random() % text.size()) : text);
  }
}

TEST(RecordBatch, ALongRecordComesInPieces) {
  for (const std::string& line : {std::string(60, 'A') + "\n", std::string(60, 'A')}) {
    std::string text = ">chr one\n";
    for (int count = 0; count < 20'000; ++count) {
      text += line;
    }
    SequenceReader reader = reader_of(text);
    int pieces = 0;
    for (RecordBatch batch; reader.next_batch(batch, {.letters = 100'000, .split_records = true}); ++pieces) {
      EXPECT_EQ(batch.header(0), "chr one");
      EXPECT_LE(batch.total_letters(), 100'000 + (1 << 17));
    }
    EXPECT_GE(pieces, 5);
  }
}

TEST(RecordBatch, ASequenceWithNoHeaderComesInPiecesToo) {
  const std::string bases(500'000, 'G');
  SequenceReader reader = reader_of(bases);
  RecordBatch batch;
  ASSERT_TRUE(reader.next_batch(batch, {.letters = 1000, .split_records = true}));
  EXPECT_TRUE(batch.unfinished);
  expect_batches_equal_records(bases);
  expect_batches_equal_records(bases + "\n>late\n");
}

TEST(RecordBatch, LeavesQualitiesOutUnlessAsked) {
  SequenceReader reader = reader_of("@a\nAC\n+\nII\n@b\nG\n+\n#\n");
  RecordBatch batch;
  ASSERT_TRUE(reader.next_batch(batch, {}));
  EXPECT_EQ(batch.text, "AC\nG\n");
  EXPECT_EQ(batch.qualities, "");
}

TEST(RecordList, YieldsItsRecords) {
  std::mt19937 random(3);
  const std::vector<Record> records =
      one_by_one("@e\n\n+\n\n" + random_file(random, true, 50, 90, 100)).records;
  for (const BatchLimits& limits : some_limits()) {
    RecordList list(records);
    std::vector<Record> joined;
    join_batches(list, limits, joined);
    EXPECT_EQ(joined, records);
  }
}

TEST(PeekedSource, LosesNothingAndShowsNoSeam) {
  std::mt19937 random(4);
  for (const std::string& text :
       {random_file(random, true, 5000, 9, 100), ">a\nAC\n>b\n" + std::string(1'500'000, 'C') + "\n>c\nT\n",
        std::string(">a\nACGT\n"), std::string()}) {
    const std::vector<Record> records = one_by_one(text).records;
    for (const BatchLimits& limits : some_limits()) {
      if (limits.letters == 1 && limits.split_records) {
        continue;  // A million batches would take a while.
      }
      SequenceReader reader = reader_of(text);
      PeekedSource source(reader);
      EXPECT_EQ(source.empty(), text.empty());
      std::vector<Record> joined;
      join_batches(source, limits, joined);
      EXPECT_TRUE(joined == records);
    }
  }
}

TEST(PeekedSource, TellsTheAlphabet) {
  SequenceReader reader = reader_of(">p\nMKVLEEFIPQ\n");
  EXPECT_EQ(PeekedSource(reader).census().plain_alphabet(), Alphabet::protein);
}

}  // namespace
}  // namespace headrace::seq
