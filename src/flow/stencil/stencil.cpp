#include "headrace/flow/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "flow/jobs.hpp"
#include "flow/stencil/compiler.hpp"
#include "flow/stencil/interpreter.hpp"
#include "flow/stencil/stepper.hpp"

namespace headrace::flow {
namespace {

template <class T>
constexpr Job job_of = std::is_same_v<T, float> ? Job::stencil_single : Job::stencil_double;

template <class T>
void check_arrays(const Stencil<T>& rule, const StencilFields<T>& fields) {
  if (fields.shape.size() != rule.radius.size() || fields.arrays.size() != rule.fields.size()) {
    throw InputError(fmt::format("the rule is for {} fields with {} axes, and there are {} with {}",
                                 rule.fields.size(), rule.radius.size(), fields.arrays.size(),
                                 fields.shape.size()));
  }
  if (rule.radius.empty() || rule.radius.size() > 3 || rule.fields.empty() ||
      rule.fields.size() > most_stencil_fields || std::ranges::min(rule.radius) < 0 ||
      std::ranges::max(rule.radius) > most_stencil_radius) {
    throw InputError(fmt::format("a rule has up to 3 axes, {} fields and a radius of {}", most_stencil_fields,
                                 most_stencil_radius));
  }
  if (std::ranges::min(fields.shape) < 1 || std::ranges::max(fields.shape) >= most_cells_along) {
    throw InputError(fmt::format("the shape is ({}), and each axis must have from 1 to {} cells",
                                 fmt::join(fields.shape, ", "), most_cells_along - 1));
  }
  const double cells = std::accumulate(fields.shape.begin(), fields.shape.end(), 1.0, std::multiplies());
  for (const View<T> array : fields.arrays) {
    if (static_cast<double>(array.size()) != cells) {
      throw InputError(fmt::format("an array has {} elements, and the shape is ({})", array.size(),
                                   fmt::join(fields.shape, ", ")));
    }
  }
}

StencilProblem problem_of(const std::vector<std::int64_t>& shape, const StencilOptions& options) {
  if (options.steps < 0 || options.probe_every < 1) {
    throw InputError("the steps must be 0 or more, and those between probes 1 or more");
  }
  if (options.edges.size() != 1 && options.edges.size() != shape.size()) {
    throw InputError(fmt::format("there are {} kinds of edge for {} axes: give one, or one for each",
                                 options.edges.size(), shape.size()));
  }
  if (options.cpu_share && !(*options.cpu_share >= 0 && *options.cpu_share < 1)) {
    throw InputError("the CPU's share must be from 0 to below 1");
  }
  for (const std::vector<std::int64_t>& probe : options.probes) {
    if (!std::ranges::equal(
            probe, shape, [](std::int64_t index, std::int64_t size) { return index >= 0 && index < size; })) {
      throw InputError(fmt::format("the probe [{}] is no cell of an array of shape ({})",
                                   fmt::join(probe, ", "), fmt::join(shape, ", ")));
    }
  }
  StencilProblem problem{shape, options.edges, options.probes, options.probe_every};
  problem.edges.resize(shape.size(), options.edges[0]);
  return problem;
}

template <class T>
Executor& executor_for(Context& context, const Stencil<T>& rule, const StencilFields<T>& fields,
                       std::int64_t steps) {
  const double values = static_cast<double>(fields.arrays.size() * fields.arrays[0].size());
  const double updates = values * static_cast<double>(steps);
  Cost cost{.cpu_thread_seconds = updates / 2e9,
            .gpu_seconds = (rule.text.empty() ? 0 : 1) + values / 1e9 + updates / 3e11};
#ifdef HEADRACE_WITH_CUDA
  // NVRTC is loaded only for a job that could pay for it.
  if (!rule.on_gpu || (cost.cpu_thread_seconds > cost.gpu_seconds && !rule.text.empty() && !can_compile())) {
    cost.gpu_seconds = HUGE_VAL;
  }
#endif
  Executor& executor = choose(context, fields.memory, cost);
  if (executor.on_gpu() && !rule.on_gpu) {
    throw ResourceError("this rule has no code for a GPU: make it in a file that nvcc compiles");
  }
  return executor;
}

Team team_for(Context& context, Communicator* ranks, const Shape& shape) {
  return {context, ranks, shape.cells[shape.cut], shape.halo[shape.cut]};
}

/// Cells times steps a second, on a copy of the first planes.
template <class T>
double rate_on(Context& context, Executor& executor, const Stencil<T>& rule, StencilProblem problem,
               const StencilFields<T>& fields, std::int64_t cells) {
  const std::int64_t plane = fields.arrays[0].size() / problem.shape[0];
  problem.shape[0] = std::clamp<std::int64_t>(cells / plane, 1, problem.shape[0]);
  problem.probes.clear();
  Stencil<T> unchanging = rule;
  unchanging.changes.assign(rule.changes.size(), false);
  return run_stencil(team_for(context, nullptr, shape_of(rule, problem)), executor, unchanging, problem,
                     fields, 4 * steps_per_pass(rule), {})
      .updates_per_second;
}

/// It is 0 unless the run is long enough to pay for measuring, and the CPU gains more than the halos cost.
template <class T>
double measured_share(Context& context, const Stencil<T>& rule, const StencilProblem& problem,
                      const StencilFields<T>& fields, std::int64_t steps) {
  constexpr double least_updates = 1e13;
  constexpr double exchange_seconds = 1e-4;
  constexpr double least_gain = 0.04;
  const auto cells = static_cast<double>(fields.arrays[0].size());
  if (cells * static_cast<double>(steps) < least_updates) {
    return 0;
  }
  const double gpu = rate_on(context, context.gpu(), rule, problem, fields, std::int64_t{1} << 25);
  const double cpu = rate_on(context, context.cpu(), rule, problem, fields, std::int64_t{1} << 23);
  // The CPU is given less than it can do, since the GPU would wait for it.
  const double share = 0.8 * cpu / (cpu + gpu);
  return share - exchange_seconds * gpu / (cells * steps_per_pass(rule)) > least_gain ? share : 0;
}

template <class T>
std::optional<StencilReport> on_gpu_and_cpu(Context& context, const Stencil<T>& rule,
                                            const StencilProblem& problem, const StencilFields<T>& fields,
                                            const StencilOptions& options) {
  const Shape shape = shape_of(rule, problem);
  const int planes = shape.cells[shape.cut];
  const double share =
      options.cpu_share ? *options.cpu_share : measured_share(context, rule, problem, fields, options.steps);
  const auto on_cpu = static_cast<int>(share * planes);
  if (std::min(on_cpu, planes - on_cpu) < std::max(shape.halo[shape.cut], 1)) {
    return std::nullopt;
  }
  StencilReport report;
  run_in_pair([&](Communicator& pair) {
    Team team = team_for(context, &pair, shape);
    team.set_starts({0, planes - on_cpu, planes});
    if (team.leads()) {
      report = run_stencil(team, context.gpu(), rule, problem, fields, options.steps, options.run);
    } else {
      run_stencil(team, context.cpu(), rule, problem, fields, options.steps, {});
    }
  });
  report.device = Device::gpu_and_cpu();
  report.cpu_share = static_cast<double>(on_cpu) / planes;
  return report;
}

}  // namespace

template <class T>
Stencil<T> parse_stencil(std::string_view text, const std::vector<std::string>& fields, int dimensions) {
  const Expression expression = parse_expression(text, fields, dimensions);
  Stencil<T> rule{fields, expression.changes, {}, std::string(text), interpret<T>(expression)};
  for (int axis = 0; axis < dimensions; ++axis) {
    rule.radius.push_back(expression.radius[pass_axis(dimensions, axis)]);
  }
#ifdef HEADRACE_WITH_CUDA
  rule.on_gpu = compiled<T>(expression);
#endif
  return rule;
}

template <class T>
StencilReport stencil(Context& context, const Stencil<T>& rule, const StencilFields<T>& fields,
                      const StencilOptions& options) {
  check_arrays(rule, fields);
  const StencilProblem problem = problem_of(fields.shape, options);
  Executor& executor = executor_for(context, rule, fields, options.steps);
  Communicator* const ranks = fields.memory == Memory::host ? context.options().ranks : nullptr;
  if (ranks == nullptr && fields.memory == Memory::host &&
      context.options().device.kind == Device::Kind::gpu_and_cpu) {
    if (std::optional<StencilReport> report = on_gpu_and_cpu(context, rule, problem, fields, options)) {
      return *report;
    }
  }
  const std::optional<JointJob> job = ranks == nullptr ? std::nullopt : brief_others(context, [&] {
    Message brief = kernel::to_bytes(job_of<T>, rule.text, rule.fields, problem, options.steps);
    for (const View<T> array : fields.arrays) {
      kernel::append(brief, std::span(array.data(), array.size()));
    }
    return brief;
  });
  return run_stencil(team_for(context, ranks, shape_of(rule, problem)), executor, rule, problem, fields,
                     options.steps, options.run);
}

template <class T>
void assist_stencil(Context& context, kernel::MessageReader& brief, const Stencil<T>* functor) {
  std::string text;
  std::vector<std::string> names;
  StencilProblem problem;
  std::int64_t steps = 0;
  read_brief(brief, text, names, problem, steps);
  if (text.empty() && functor == nullptr) {
    throw InputError("rank 0 runs a functor, so the others must give it to flow::assist");
  }
  const Stencil<T> rule =
      text.empty() ? *functor : parse_stencil<T>(text, names, static_cast<int>(problem.shape.size()));
  std::vector<std::vector<T>> arrays(names.size());
  StencilFields<T> fields{problem.shape, {}};
  for (std::vector<T>& array : arrays) {
    brief.read(array);
    fields.arrays.push_back(view_of(array));
  }
  if (const Team team = team_for(context, context.options().ranks, shape_of(rule, problem));
      team.takes_part()) {
    run_stencil(team, executor_for(context, rule, fields, steps), rule, problem, fields, steps, {});
  }
}

template <class T>
void assist(Context& context, const Stencil<T>& rule) {
  await_jobs(context, [&](Job job, kernel::MessageReader& brief) {
    job == job_of<T> ? assist_stencil(context, brief, &rule) : assist_with(context, job, brief);
  });
}

template Stencil<float> parse_stencil(std::string_view, const std::vector<std::string>&, int);
template Stencil<double> parse_stencil(std::string_view, const std::vector<std::string>&, int);
template StencilReport stencil(Context&, const Stencil<float>&, const StencilFields<float>&,
                               const StencilOptions&);
template StencilReport stencil(Context&, const Stencil<double>&, const StencilFields<double>&,
                               const StencilOptions&);
template void assist_stencil(Context&, kernel::MessageReader&, const Stencil<float>*);
template void assist_stencil(Context&, kernel::MessageReader&, const Stencil<double>*);
template void assist(Context&, const Stencil<float>&);
template void assist(Context&, const Stencil<double>&);

}  // namespace headrace::flow
