#include "headrace/core/devices.hpp"

#include "core/core.hpp"
#include "frame/cuda_context.hpp"
#include "frame/gil.hpp"
#include "frame/text.hpp"

namespace headrace::python {
namespace {

nb::object words_for(const std::optional<GpuProblem>& problem) {
  return problem ? nb::object(to_str(problem->reason + "; " + problem->remedy)) : nb::none();
}

nb::dict describe(const CpuInfo& cpu) {
  nb::dict fields;
  fields["model"] = to_str(cpu.model);
  fields["cores"] = cpu.cores;
  fields["usable_threads"] = cpu.usable_threads;
  fields["memory"] = cpu.memory;
  fields["vector_target"] = to_str(cpu.vector_target);
  return fields;
}

nb::dict describe(const GpuInfo& gpu) {
  nb::dict fields;
  fields["index"] = gpu.index;
  fields["name"] = to_str(gpu.name);
  fields["capability"] = nb::make_tuple(gpu.capability_major, gpu.capability_minor);
  fields["memory"] = gpu.memory;
  fields["multiprocessors"] = gpu.multiprocessors;
  fields["problem"] = words_for(gpu.problem);
  return fields;
}

nb::tuple devices() {
  GpuSurvey survey;
  without_gil({}, [&] {
    const KeptCudaContext kept;
    survey = survey_gpus();
  });
  nb::list gpus;
  for (const GpuInfo& gpu : survey.gpus) {
    gpus.append(describe(gpu));
  }
  return nb::make_tuple(describe(describe_cpu()), gpus, words_for(survey.problem));
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("devices", devices);
}

}  // namespace headrace::python
