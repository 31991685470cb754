// What a build without CUDA answers in place of the .cu files in this folder.
#ifndef HEADRACE_WITH_CUDA

#include "core/gpu/open.hpp"
#include "headrace/core/devices.hpp"

namespace headrace {
namespace {

GpuProblem built_without_cuda() {
  return {.reason = "this headrace was built without CUDA",
          .remedy = "install the CUDA toolkit, 12.0 or newer, and build again with -DHEADRACE_CUDA=ON"};
}

}  // namespace

OpenedGpu open_gpu(std::optional<int> /*index*/, PoolOptions /*pool*/) {
  return {.problem = built_without_cuda()};
}

int gpu_count() {
  return 0;
}

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  survey.problem = built_without_cuda();
  return survey;
}

std::vector<int> gpu_architectures() {
  return {};
}

GpuRates measure_gpu(Context& context) {
  // It throws, with the same words as for any other job.
  context.gpu();
  return {};
}

}  // namespace headrace

#endif
