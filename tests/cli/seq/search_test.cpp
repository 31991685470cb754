// `seq search` as a user runs it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "cli/seq/fixture.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

class SearchCommand : public ShellTest {
 protected:
  SearchCommand() {
    for (const char* name : {"query.faa", "proteins.faa", "mt_human.fa"}) {
      write(name, read_file(source_path("examples/seq") / name));
    }
  }

  Finished search(std::string_view line) const { return run(fmt::format("headrace seq search {}", line)); }
  std::string table(std::string_view line) const {
    return output_of(fmt::format("headrace seq search {}", line));
  }
};

TEST_F(SearchCommand, PrintsBlastsTwelveColumns) {
  EXPECT_THAT(table("query.faa proteins.faa --top 1"),
              MatchesRegex("tr.A0A0A7DGW1[^\t]*\ttr.R9RSS9[^\t]*(\t[0-9.]+){10}\n"));
  EXPECT_EQ(table("query.faa proteins.faa --top all --evalue inf | wc -l"), "12\n");
  EXPECT_EQ(table("query.faa proteins.faa --evalue 1e-30 | wc -l"), "5\n");
  EXPECT_EQ(table("query.faa proteins.faa --min-score 1200 | wc -l"), "3\n");
}

TEST_F(SearchCommand, GivesTheSameBytesHoweverItRuns) {
  const std::string expected = table("proteins.faa <(cat proteins.faa) --threads 1");
  EXPECT_EQ(table("proteins.faa proteins.faa --threads 5"), expected);
  EXPECT_EQ(table("- - < proteins.faa"), expected);
  EXPECT_EQ(table("proteins.faa <(gzip -c proteins.faa) --max-memory 4M --threads 2"), expected);
  if (has_gpu()) {
    EXPECT_EQ(table("proteins.faa proteins.faa --device gpu"), expected);
    EXPECT_EQ(table("proteins.faa proteins.faa --device gpu+cpu"), expected);
  }
}

TEST_F(SearchCommand, TranslatesWhicheverSideIsDna) {
  const std::string flags = "--translate --genetic-code 2 --outfmt '6 frames qstart qend sstart send'";
  EXPECT_EQ(table("mt_human.fa query.faa " + flags), "2/0\t10760\t12142\t1\t459\n");
  EXPECT_EQ(table("query.faa mt_human.fa " + flags), "0/2\t1\t459\t10760\t12142\n");
  EXPECT_TRUE(fails_with(search("query.faa mt_human.fa"), 2, "give --translate"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa --translate"), 2, "both inputs look like protein"));
  EXPECT_TRUE(fails_with(search("query.faa mt_human.fa --genetic-code 2"), 2, "needs --translate"));
}

TEST_F(SearchCommand, SaysWhenThereAreNoStatistics) {
  const Finished finished =
      search("query.faa proteins.faa --gap-open 3 --top 1 --outfmt '6 evalue bitscore score'");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, testing::AllOf(HasSubstr("no statistical parameters"), HasSubstr("11/1")));
  EXPECT_THAT(finished.output, MatchesRegex("NA\t1[0-9]+\t1[0-9]+\n"));
}

TEST_F(SearchCommand, FormSevenSpeaksOfEveryQuery) {
  write("three.faa", ">none\n" + read("query.faa") + ">last\n");
  EXPECT_EQ(table("three.faa proteins.faa --top 2 --outfmt '7 score' | grep -E 'Fields|found'"),
            "# 0 hits found\n# Fields: score\n# 2 hits found\n# 0 hits found\n");
}

TEST_F(SearchCommand, GivesFiguresAsJson) {
  const Json json(table("query.faa proteins.faa --top 3 --json -o hits.tsv"));
  EXPECT_EQ(json["queries"], "1");
  EXPECT_EQ(json["targets"], "12");
  EXPECT_EQ(json["hits"], "3");
  EXPECT_EQ(json.number("cells"), 459 * json.number("letters"));
  EXPECT_GT(json.number("gcups"), 0);
  EXPECT_THAT(read("hits.tsv"), StartsWith("tr|A0A0A7DGW1"));
}

TEST_F(SearchCommand, EndsWithOneIfThereIsNoHit) {
  const Finished finished = search("query.faa proteins.faa --min-score 1e6");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.output + finished.errors, "");
}

TEST_F(SearchCommand, RefusesBadInput) {
  write("empty.fa", "");
  write("broken.faa", read("proteins.faa") + ">late\nMK?\n");
  EXPECT_TRUE(fails_with(search("query.faa empty.fa"), 2, "empty.fa: there are no sequences"));
  EXPECT_TRUE(fails_with(search("query.faa broken.faa"), 2, "'?' is not a sequence letter"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa --top 0"), 2, "--top"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa --evalue=-1"), 2, "above 0"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa --evalue 0"), 2, "above 0"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa --outfmt '6 nonsense'"), 2, "no column 'nonsense'"));
  EXPECT_TRUE(fails_with(search("query.faa proteins.faa -o proteins.faa"), 2, "proteins.faa"));
}

TEST_F(SearchCommand, StopsOnAnEndlessDatabase) {
  Process process = start("exec headrace seq search query.faa <(yes $'>a\\nMKVLEEFIPQWHH') --device cpu");
  process.await_start();
  process.send(SIGINT);
  EXPECT_EQ(process.wait().status, 130);
}

}  // namespace
}  // namespace headrace::test
