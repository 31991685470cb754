#include "flow/jobs.hpp"

#include "headrace/flow/run.hpp"

namespace headrace::flow {

void assist_with(Context& context, Job job, kernel::MessageReader& brief) {
  switch (job) {
    case Job::stencil_single:
      return assist_stencil<float>(context, brief, nullptr);
    case Job::stencil_double:
      return assist_stencil<double>(context, brief, nullptr);
    case Job::shallow:
      return assist_shallow(context, brief);
    default:
      return assist_case(context, job, brief);
  }
}

void assist(Context& context) {
  await_jobs(context, [&](Job job, kernel::MessageReader& brief) { assist_with(context, job, brief); });
}

}  // namespace headrace::flow
