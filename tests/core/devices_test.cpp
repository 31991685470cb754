#include "headrace/core/devices.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <string>

#include "core/gpu/diagnosis.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string words(const GpuProblem& problem) {
  return problem.reason + "; " + problem.remedy;
}

TEST(Diagnosis, TellsAMissingDriverFromAnOldOne) {
  CudaSymptoms symptoms{.failure = CudaFailure::insufficient_driver, .runtime_version = 13000};
  EXPECT_EQ(diagnose(symptoms).reason, "no NVIDIA driver is installed");
  symptoms.driver_version = 12040;
  EXPECT_THAT(words(diagnose(symptoms)), AllOf(HasSubstr("supports CUDA 12.4"), HasSubstr("with CUDA 13.0")));
}

TEST(Diagnosis, TellsAMissingGpuFromAHiddenOne) {
  CudaSymptoms symptoms{.failure = CudaFailure::no_device, .driver_version = 13000};
  EXPECT_EQ(diagnose(symptoms).reason, "the NVIDIA driver finds no GPU");
  symptoms.visible_devices = "";
  EXPECT_THAT(diagnose(symptoms).reason, HasSubstr("CUDA_VISIBLE_DEVICES is ''"));
}

TEST(Diagnosis, NamesTheArchitectureToBuildFor) {
  for (const CudaFailure failure : {CudaFailure::no_code, CudaFailure::ptx_too_new}) {
    EXPECT_THAT(diagnose({.failure = failure, .capability = 86}).remedy,
                HasSubstr("-DCMAKE_CUDA_ARCHITECTURES=86"));
  }
}

TEST(Diagnosis, QuotesCudaWhenItKnowsNoBetter) {
  EXPECT_THAT(diagnose({.message = "unknown error"}).reason, HasSubstr("unknown error"));
}

TEST(Diagnosis, ListsTheIndicesThatExist) {
  EXPECT_EQ(words(diagnose_missing_index(1, 1, {})), "there is no gpu:1; the only one is gpu:0");
  EXPECT_THAT(words(diagnose_missing_index(5, 2, "4,5")),
              AllOf(HasSubstr("'4,5'"), HasSubstr("gpu:0 to gpu:1")));
}

TEST(Survey, GivesEitherGpusOrAReason) {
  const GpuSurvey survey = survey_gpus();
  EXPECT_EQ(survey.gpus.empty(), survey.problem.has_value());
  EXPECT_EQ(survey.runtime_version.empty(), gpu_architectures().empty());
}

TEST(Survey, DescribesTheCpu) {
  const CpuInfo cpu = describe_cpu();
  EXPECT_GE(cpu.cores, 1);
  EXPECT_GE(cpu.hardware_threads, cpu.cores);
  EXPECT_THAT(cpu.usable_threads, AllOf(testing::Ge(1), testing::Le(cpu.hardware_threads)));
  EXPECT_GT(cpu.memory, 1 << 20);
}

using CpuSurvey = test::BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(CpuSurvey);

TEST_P(CpuSurvey, RunsOnTheBackendsVectorTarget) {
  EXPECT_EQ(describe_cpu().vector_target, hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
}

// A loop that the compiler had dropped would seem faster than any machine.
auto plausible_rate() {
  return AllOf(testing::Gt(1e3), testing::Lt(1e15));
}

TEST_P(CpuSurvey, MeasuresPlausibleRates) {
  ContextOptions options = context_options();
  options.max_memory = 16 << 20;
  Context limited(options);
  const CpuRates rates = measure_cpu(limited);
  EXPECT_EQ(rates.threads, options.threads);
  EXPECT_THAT((std::vector{rates.copy_bytes_per_second, rates.fp32_flops, rates.fp64_flops,
                           rates.int16_operations_per_second}),
              testing::Each(plausible_rate()));
}

using GpuSurveys = test::BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(GpuSurveys);

TEST_P(GpuSurveys, AgreeWithTheExecutor) {
  const GpuInfo info = survey_gpus().gpus.at(0);
  const GpuExecutor& gpu = context().gpu();
  EXPECT_FALSE(info.problem);
  EXPECT_FALSE(info.name.empty());
  EXPECT_EQ(info.warp_size, 32);
  EXPECT_EQ(info.multiprocessors, gpu.multiprocessors());
  EXPECT_EQ(10 * info.capability_major + info.capability_minor, gpu.compute_capability());
  EXPECT_EQ(info.shared_memory_per_block, gpu.max_shared_memory());
  EXPECT_GT(info.memory, gpu.available_memory());
}

TEST_P(GpuSurveys, MeasurePlausibleRates) {
  ContextOptions options = context_options();
  options.max_memory = 16 << 20;
  Context limited(options);
  const GpuRates rates = measure_gpu(limited);
  EXPECT_THAT((std::vector{rates.copy_bytes_per_second, rates.pinned_upload_bytes_per_second,
                           rates.pageable_upload_bytes_per_second, rates.fp32_flops, rates.fp64_flops,
                           rates.dpx32_per_second, rates.dpx16_per_second}),
              testing::Each(plausible_rate()));
  EXPECT_THAT((std::vector{rates.launch_seconds, rates.launch_and_wait_seconds}),
              testing::Each(AllOf(testing::Gt(0), testing::Lt(1))));
}

}  // namespace
}  // namespace headrace
