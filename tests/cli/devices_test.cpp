#include <gmock/gmock.h>

#include "cli/json.hpp"
#include "cli/shell.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;

using Devices = ShellTest;

TEST_F(Devices, DescribesTheCpu) {
  const Json json(output_of("headrace devices --json"));
  EXPECT_GE(json.number("cpu/cores"), 1);
  EXPECT_GE(json.number("cpu/hardware_threads"), json.number("cpu/usable_threads"));
  EXPECT_FALSE(json.has("cpu/measured/threads"));
  EXPECT_GT(json.number("seconds/total"), 0);
  EXPECT_THAT(output_of("headrace devices"), HasSubstr(json.text("cpu/vector_target")));
}

TEST_F(Devices, WithoutAGpuSaysWhyAndWhatToDo) {
  const Json json(output_of("CUDA_VISIBLE_DEVICES= headrace devices --json"));
  EXPECT_FALSE(json.has("gpus/0/name"));
  const std::string text = output_of("CUDA_VISIBLE_DEVICES= headrace devices");
  EXPECT_THAT(text, HasSubstr("No GPU can be used: " + json.text("cuda/problem")));
  EXPECT_THAT(text, HasSubstr("What to do: " + json.text("cuda/remedy")));
}

TEST_F(Devices, ANamedGpuMustBeThere) {
  EXPECT_TRUE(
      fails_with(run("CUDA_VISIBLE_DEVICES= headrace devices --device gpu"), 3, "cannot use the GPU"));
}

TEST_F(Devices, MeasuresTheCpu) {
  const Json json(output_of("headrace devices --measure --device cpu --threads 1 --json -o sheet.txt"));
  EXPECT_EQ(json["cpu/measured/threads"], "1");
  EXPECT_GT(json.number("cpu/measured/copy_bytes_per_second"), 0);
  EXPECT_GT(json.number("cpu/measured/fp64_flops"), 0);
  EXPECT_FALSE(json.has("cuda/runtime_version"));
  EXPECT_THAT(read("sheet.txt"), HasSubstr("GB/s"));
}

TEST_F(Devices, DescribesAndMeasuresAGpu) {
  HEADRACE_NEED_GPU();
  const Json json(output_of("headrace devices --measure --device gpu --json"));
  EXPECT_EQ(json.text("device"), "gpu:0");
  EXPECT_EQ(json["gpus/0/warp_size"], "32");
  EXPECT_EQ(json["gpus/0/max_block_size/0"], "1024");
  EXPECT_EQ(json["gpus/0/problem"], "null");
  EXPECT_GT(json.number("gpus/0/measured/copy_bytes_per_second"), 0);
}

}  // namespace
}  // namespace headrace::test
