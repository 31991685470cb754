#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "flow/runs.hpp"
#include "frame/places.hpp"
#include "frame/results.hpp"
#include "headrace/flow/case.hpp"
#include "headrace/flow/stencil.hpp"

namespace headrace::python {
namespace {

/// The arrays get the result.
nb::dict run_stencil(Session& session, const nb::list& arrays, const std::vector<std::string>& names,
                     const std::vector<std::string>& edges,
                     const std::vector<std::vector<std::int64_t>>& probes, nb::dict arguments) {
  using enum flow::Edge;
  const Keywords keywords(std::move(arguments));
  FlowRun run(keywords);
  flow::StencilOptions options{keywords.integer("steps", 0, INT64_MAX), {}, probes,
                               keywords.count("probe_every", 1),        {}, run.options()};
  for (const std::string& edge : edges) {
    options.edges.push_back(Keywords::choose<flow::Edge>(
        "boundary", edge, {{"fixed", fixed}, {"periodic", periodic}, {"reflecting", reflecting}}));
  }
  const Array& first = nb::cast<const Array&>(arrays[0]);
  flow::StencilReport report;
  with_real_type(first, [&]<class T>(T) {
    flow::StencilFields<T> fields{{}, {}, first.memory()};
    for (std::size_t axis = 0; axis < first.dimensions(); ++axis) {
      fields.shape.push_back(first.extent(axis));
    }
    for (const nb::handle array : arrays) {
      fields.arrays.push_back(nb::cast<const Array&>(array).writable_view<T>());
    }
    const flow::Stencil<T> rule =
        flow::parse_stencil<T>(keywords.text("expr"), names, static_cast<int>(fields.shape.size()));
    std::vector<T> shown;
    run.run(
        session,
        [&, wants_plot = keywords.has("plot")](Context& context) {
          report = flow::stencil(context, rule, fields, options);
          if (wants_plot) {
            HostArray<const T> on_host(context, fields.arrays[0], fields.memory);
            const View<const T> values = on_host.fetched();
            shown.assign(values.begin(), values.end());
          }
        },
        [&](CpuExecutor& cpu) { return flow::draw_array<T>(cpu, fields.shape, view_of(shown), names[0]); });
  });
  nb::dict figures = run.figures(report);
  figures["probes"] = to_columns(report.probes);
  return figures;
}

/// The velocity's components and then the pressure.
nb::list to_arrays(flow::FlowFields& fields) {
  nb::list arrays;
  for (std::vector<double>& component : fields.velocity) {
    arrays.append(to_array(std::move(component)));
  }
  arrays.append(to_array(std::move(fields.pressure)));
  return arrays;
}

nb::list to_dicts(const std::vector<flow::Load>& loads, int dimensions) {
  nb::list all;
  for (const flow::Load& load : loads) {
    nb::dict each;
    each["name"] = to_str(load.obstacle);
    each["force"] = nb::tuple(nb::cast(std::vector(load.force.begin(), load.force.begin() + dimensions)));
    for (const auto& [name, value] : {std::pair("drag", load.drag),
                                      {"lift", load.lift},
                                      {"max_drag", load.max_drag},
                                      {"max_lift", load.max_lift},
                                      {"strouhal", load.strouhal}}) {
      each[name] = value;
    }
    all.append(each);
  }
  return all;
}

/// Without a file, the settings are the whole case.
nb::dict run_case(Session& session, bool is_lbm, const std::vector<std::string>& settings,
                  const std::vector<std::vector<double>>& samples, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  FlowRun run(keywords);
  const flow::Case problem = keywords.has("case") ? flow::read_case(keywords.path("case"), settings)
                                                  : flow::parse_case("", "the case", settings);
  flow::CaseOptions options{run.precision(), {}, run.options()};
  for (const std::vector<double>& point : samples) {
    if (std::ssize(point) != problem.dimensions) {
      throw InputError("each point to sample must have " + std::to_string(problem.dimensions) +
                       " coordinates");
    }
    std::ranges::copy(point, options.samples.emplace_back().begin());
  }
  flow::CaseResult result;
  run.run(
      session,
      [&](Context& context) {
        result = (is_lbm ? flow::lbm : flow::incompressible)(context, problem, options);
      },
      [&](CpuExecutor& cpu) { return flow::draw_speed(cpu, problem, result); });
  nb::dict figures = run.figures(result);
  figures["shape"] = std::vector(problem.cells.rend() - problem.dimensions, problem.cells.rend());
  figures["fields"] = to_arrays(result.fields);
  figures["means"] = to_arrays(result.means);
  figures["solid"] = to_array(std::move(result.solid));
  figures["history"] = to_columns(result.history);
  figures["samples"] = to_columns(result.samples);
  figures["obstacles"] = to_dicts(result.loads, problem.dimensions);
  figures["max_speed"] = result.max_speed;
  figures["divergence"] = result.divergence;
  figures["relaxation_time"] = result.relaxation_time;
  figures["mach"] = result.mach;
  return figures;
}

}  // namespace

void bind_flow(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("stencil", run_stencil, "session"_a, "arrays"_a, "names"_a, "edges"_a, "probes"_a, "keywords"_a);
  module.def("run_case", run_case, "session"_a, "is_lbm"_a, "settings"_a, "samples"_a, "keywords"_a);
  bind_shallow(module);
}

}  // namespace headrace::python
