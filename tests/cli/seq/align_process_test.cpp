// How a run of `seq align` gets on with signals, terminals and devices.
#include <gmock/gmock.h>

#include <csignal>

#include "cli/seq/fixture.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class AlignProcess : public AlignTest {
 protected:
  // Minutes of work on the CPU, and seconds on a GPU.
  void write_long_pair() const { write_pair(random_bases(4'000'000, 1), random_bases(4'000'000, 2)); }

  void expect_clean_stop(Process& process, int signal) const {
    const Stopwatch stopwatch;
    process.send(signal);
    const Finished finished = process.wait();
    EXPECT_LT(stopwatch.seconds(), 1);
    EXPECT_EQ(finished.status, 130) << finished;
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(files(), ElementsAre("query.fa", "target.fa"));
  }

  void expect_clean_stop_while_computing(const std::string& flags, int signal) const {
    Process process = start("exec headrace seq align query.fa target.fa -o out.paf --plot path.svg " + flags,
                            Errors::to_terminal);
    ASSERT_TRUE(process.await_errors("%")) << process.wait();
    expect_clean_stop(process, signal);
  }
};

TEST_F(AlignProcess, StopsCleanlyOnEachSignal) {
  write_long_pair();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    expect_clean_stop_while_computing("--device cpu", signal);
  }
}

TEST_F(AlignProcess, StopsCleanlyAmongManyPairs) {
  write_records("query.fa", 3000, 300);
  write_records("target.fa", 3001, 300);
  expect_clean_stop_while_computing("--device cpu --threads 2", SIGINT);
}

TEST_F(AlignProcess, StopsCleanlyOnTheGpu) {
  HEADRACE_NEED_GPU();
  write_long_pair();
  expect_clean_stop_while_computing("--device gpu", SIGINT);
}

TEST_F(AlignProcess, StopsCleanlyWhileItWaitsForInput) {
  // A pipe that is open for writing too never ends.
  Process process = start("mkfifo ../pipe; exec headrace seq align - target.fa -o out.paf <> ../pipe");
  process.await_start();
  expect_clean_stop(process, SIGINT);
}

TEST_F(AlignProcess, StopsCleanlyWhileNobodyReadsItsOutput) {
  write_records("query.fa", 3000, 30);
  Process process =
      start("mkfifo ../pipe; exec headrace seq align query.fa query.fa --device cpu 1<> ../pipe");
  process.await_start();
  output_of("head -c 1 ../pipe");
  expect_clean_stop(process, SIGTERM);
}

TEST_F(AlignProcess, LeavesAnIgnoredSignalIgnored) {
  Process process = start("mkfifo pipe; trap '' HUP; exec headrace seq align pipe target.fa");
  process.await_start();
  process.send(SIGHUP);
  output_of("timeout 60 cp query.fa pipe");
  const Finished finished = process.wait();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output, HasSubstr("AS:i:33"));
}

TEST_F(AlignProcess, KeepsASecondRunFromItsOutput) {
  write_long_pair();
  Process first =
      start("exec headrace seq align query.fa target.fa --device cpu -o out.paf", Errors::to_terminal);
  ASSERT_TRUE(first.await_errors("%")) << first.wait();
  EXPECT_TRUE(fails_with(align("query.fa target.fa -o out.paf"), 2, "is being written already"));
}

TEST_F(AlignProcess, ShowsTheTimeLeftOnATerminalAndClearsItForAMessage) {
  write_long_pair();
  Process process = start("exec headrace seq align query.fa target.fa --device cpu", Errors::to_terminal);
  ASSERT_TRUE(process.await_errors(" left")) << process.wait();
  process.send(SIGINT);
  EXPECT_THAT(process.wait().errors, testing::EndsWith("\r\033[Kheadrace: error: interrupted\r\n"));
}

TEST_F(AlignProcess, ShowsNoProgressElsewhereOrWhenQuiet) {
  write_long_pair();
  const std::string line = "timeout 1.5 headrace seq align query.fa target.fa --device cpu";
  for (const Finished& finished : {run(line), run(line + " --quiet", Errors::to_terminal)}) {
    EXPECT_EQ(finished.status, 124) << "it should have run until the timeout";
    EXPECT_THAT(finished.errors, testing::Not(HasSubstr("%")));
  }
}

TEST_F(AlignProcess, NeverFallsBackFromTheGpu) {
  const std::string line = "CUDA_VISIBLE_DEVICES= headrace seq align query.fa target.fa -o out.paf --device ";
  EXPECT_TRUE(fails_with(run(line + "gpu"), 3, "cannot use the GPU"));
  EXPECT_TRUE(fails_with(align("query.fa target.fa --device gpu:99"), 3, "cannot use the GPU"));
  EXPECT_THAT(files(), ElementsAre("query.fa", "target.fa"));
  EXPECT_EQ(run(line + "auto").status, 0);
}

TEST_F(AlignProcess, RefusesWorkBeyondItsMemoryLimit) {
  write_long_pair();
  EXPECT_TRUE(fails_with(align("query.fa target.fa --device cpu --max-memory 64K"), 3, "memory"));
}

}  // namespace
}  // namespace headrace::test
