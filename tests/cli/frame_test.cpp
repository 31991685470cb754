// The corners of the frame that are hard to reach through the program.
#include "frame/values.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <limits>
#include <new>
#include <thread>

#include "frame/failure.hpp"
#include "frame/figures.hpp"
#include "frame/invocation.hpp"
#include "frame/progress_line.hpp"
#include "headrace/core/error.hpp"
#include "support/files.hpp"

namespace headrace::cli {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

TEST(Sizes, CountIn1024sHoweverTheUnitIsSpelt) {
  EXPECT_EQ(parse_size("100"), 100);
  EXPECT_EQ(parse_size("100B"), 100);
  EXPECT_EQ(parse_size("2k"), 2048);
  EXPECT_EQ(parse_size("512M"), 512 << 20);
  EXPECT_EQ(parse_size("1.5GiB"), 3 << 29);
  EXPECT_EQ(parse_size("1gb"), 1 << 30);
  EXPECT_EQ(parse_size("1T"), std::int64_t{1} << 40);
}

class BadSize : public testing::TestWithParam<const char*> {};

TEST_P(BadSize, IsRefused) {
  EXPECT_THROW(parse_size(GetParam()), InputError);
}

INSTANTIATE_TEST_SUITE_P(Sizes, BadSize,
                         testing::Values("", "0", "-1G", "G", "1X", "1Gx", "1.2.3M", "1e9", "99999999999T"));

TEST(Numbers, MustBeWholeTextsAndFinite) {
  EXPECT_EQ(parse_number("+0.5"), 0.5);
  EXPECT_EQ(parse_number("-3"), -3);
  EXPECT_THROW(parse_number("1,5"), InputError);
  EXPECT_THROW(parse_number("nan"), InputError);
  EXPECT_THROW(parse_number("1e999"), InputError);
}

TEST(Figures, BecomeJsonInTheirOrder) {
  Figures inner;
  inner.add("whole", 3);
  Figures figures;
  figures.add("z", 0.5);
  figures.add("a", std::vector{inner, inner});
  figures.add("unknown", std::optional<int>());
  figures.add("yes", true);
  EXPECT_EQ(to_json(figures),
            "{\"z\":0.5,\"a\":[{\"whole\":3},{\"whole\":3}],\"unknown\":null,\"yes\":true}\n");
}

TEST(Figures, ThatAreNotFiniteAreNull) {
  Figures figures;
  figures.add("a", infinity);
  figures.add("b", std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(to_json(figures), "{\"a\":null,\"b\":null}\n");
}

TEST(ProgressLine, ShowsTheShareAndTheTimeLeft) {
  const Progress half{.phase = "score", .fraction = 0.5};
  EXPECT_EQ(progress_line(half, 4.2, 80), "score [===============               ]  50%  5 s left");
  EXPECT_EQ(progress_line(half, 65, 40), "score  50%  1 min 5 s left");
  EXPECT_EQ(progress_line(half, 7400, 40), "score  50%  2 h 3 min left");
  EXPECT_EQ(progress_line(half, infinity, 40), "score  50%");
  EXPECT_EQ(progress_line(half, 1, 6), "score");
}

void compute_without_heeding(const std::filesystem::path& output) {
  Console console("headrace");
  Interrupts interrupts;
  Invocation invocation({.output = output}, "", console, interrupts);
  invocation.open_result({})->write("a part");
  invocation.begin_compute();
  kill(getpid(), SIGTERM);
  std::this_thread::sleep_for(std::chrono::seconds(10));
}

TEST(InterruptsDeathTest, EndAJobThatDoesNotHeedThemAndLeaveNoFile) {
  const test::TemporaryDirectory folder;
  EXPECT_EXIT(compute_without_heeding(folder / "out.txt"), testing::ExitedWithCode(130), "interrupted");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Failure, ToAllocateIsALackOfResources) {
  Console console("headrace");
  testing::internal::CaptureStderr();
  try {
    throw std::bad_alloc();
  } catch (const std::exception&) {
    EXPECT_EQ(report_failure(console, "headrace"), ExitStatus::no_resources);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "headrace: error: out of memory\n");
}

}  // namespace
}  // namespace headrace::cli
