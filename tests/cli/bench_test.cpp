// The harness of headrace-bench, on made-up benchmarks: nothing here is timed.
#include <gmock/gmock.h>

#include <cstddef>
#include <vector>

#include "cli/json.hpp"
#include "harness/outcome.hpp"

namespace headrace::bench {
namespace {

using testing::HasSubstr;

Outcome outcome_of(const std::function<void(Trial&)>& body, const Settings& settings = {}) {
  return run({.name = "made-up", .summary = "", .run = body}, settings);
}

TEST(Benchmark, GivesSharesAndRatiosInWhichHigherIsBetter) {
  const Outcome outcome = outcome_of([](Trial& trial) {
    const Limit limit{.value = 200, .name = "bare loop"};
    trial.report({.name = "rate", .value = 50, .unit = "GCUPS", .limit = limit, .peers = {{"other", 25}}});
    trial.report({.name = "time", .value = 2, .unit = "s", .lower_is_better = true, .peers = {{"other", 8}}});
  });
  const test::Json json(to_json(to_figures(outcome)));
  EXPECT_EQ(json.text("status"), "measured");
  EXPECT_EQ(json.number("figures/0/share_of_limit"), 0.25);
  EXPECT_EQ(json.number("figures/0/peers/0/ratio"), 2);
  EXPECT_EQ(json["figures/1/share_of_limit"], "null");
  EXPECT_EQ(json.number("figures/1/peers/0/ratio"), 4);
  EXPECT_THAT(to_text(outcome), HasSubstr("25% of 200 GCUPS (bare loop)"));
}

TEST(Benchmark, WithAWrongAnswerFailsAndGivesNoFigures) {
  const Outcome outcome = outcome_of([](Trial& trial) {
    trial.report({.name = "rate", .value = 50, .unit = "GCUPS"});
    check_answer("the score", 41, 42);
  });
  EXPECT_EQ(outcome.status, Outcome::Status::failed);
  EXPECT_EQ(to_text(outcome), "made-up\n  failed: wrong answer: the score is 41, not 42\n");
}

TEST(Benchmark, WithoutItsDataOrDeviceIsSkippedWithTheReason) {
  EXPECT_THAT(to_text(outcome_of([](Trial&) { data_file("absent.fa"); })),
              testing::ContainsRegex("skipped: .*absent.fa.*HEADRACE_DATA"));
  EXPECT_THAT(to_text(outcome_of([](Trial& trial) { trial.gpu(); }, {.device = Device::cpu()})),
              HasSubstr("skipped: --device leaves out the GPU"));
  EXPECT_THAT(to_text(outcome_of([](Trial& trial) { trial.cpu(2); }, {.threads = 1})),
              HasSubstr("skipped: it needs 2 threads"));
}

TEST(Benchmark, TakesTheMedianAfterWarmingUp) {
  const std::vector<double> samples{100, 3, 1, 50, 2};
  std::size_t taken = 0;
  const auto next = [&] { return samples.at(taken++); };
  EXPECT_EQ(Trial({}).median(next, {.timed = 3}), 3);
  taken = 0;
  EXPECT_EQ(Trial({.repetitions = 4}).median(next, {.timed = 1}), 2.5);
}

}  // namespace
}  // namespace headrace::bench
