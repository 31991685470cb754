// The jobs that read a script. Each gives a dict, with its warnings as `notes`.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <utility>
#include <vector>

#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/phylo/check.hpp"
#include "headrace/phylo/lnl.hpp"
#include "headrace/phylo/run.hpp"
#include "phylo/summaries.hpp"

namespace headrace::python {
namespace {

/// `source` has the keywords of a script, with either its `path` or its `text`.
template <class Job>
nb::dict run_on_script(Session& session, nb::dict source, const Job& job) {
  const Keywords keywords(std::move(source));
  phylo::ScriptOptions options{.set = {keywords.text("set")},
                               .model = keywords.has("model") ? keywords.text("model") : "",
                               .partitions = path_if_given(keywords, "partitions"),
                               .tree = path_if_given(keywords, "tree"),
                               .output = path_if_given(keywords, "output")};
  if (keywords.has("seed")) {
    options.seed = keywords.integer("seed", 0, INT64_MAX);
  }
  if (keywords.has("precision")) {
    options.precision =
        keywords.choice<Precision>("precision", {{"mixed", Precision::mixed}, {"double", Precision::full}});
  }
  const std::string path = path_if_given(keywords, "path");
  std::string text = path.empty() ? keywords.text("text") : "";
  std::vector<std::string> notes;
  session.run(Session::unknown_seconds, [&](Context& context) {
    options.cancellation = context.options().cancellation;
    const phylo::Script script(path.empty() ? io::Input::from_memory("alignment", std::move(text))
                                            : io::Input(path, options.cancellation),
                               options);
    notes = script.notes();
    job(context, script, notes);
  });
  nb::dict parts;
  parts["notes"] = to_list(notes);
  return parts;
}

nb::dict lnl(Session& session, nb::dict source) {
  phylo::LogLikelihood found;
  nb::dict parts = run_on_script(
      session, std::move(source),
      [&](Context& context, const auto& script, auto&) { found = phylo::lnl(context, script); });
  parts["lnl"] = found.lnl;
  parts["lnpr"] = found.lnpr;
  parts["divisions"] = found.divisions;
  parts["unset"] = to_list(found.unset);
  parts["device"] = to_str(to_string(found.device));
  return parts;
}

nb::dict check(Session& session, nb::dict source) {
  phylo::Check found;
  nb::dict parts = run_on_script(
      session, std::move(source),
      [&](Context& context, const auto& script, auto&) { found = phylo::check(context, script); });
  parts["taxa"] = found.taxa;
  parts["characters"] = found.characters;
  parts["patterns"] = found.patterns;
  parts["divisions"] = found.divisions;
  parts["analyses"] = found.analyses;
  parts["memory_bytes"] = found.memory;
  parts["estimated_cpu_seconds"] = found.cpu_seconds;
  parts["estimated_gpu_seconds"] = found.gpu_seconds;
  parts["text"] = to_str(found.description);
  return parts;
}

nb::dict to_dict(const phylo::AnalysisReport& analysis) {
  nb::dict parts;
  parts["name"] = nb::bytes(analysis.name.c_str());
  parts["seed"] = analysis.seed;
  parts["generations"] = analysis.generations;
  parts["resumed_at"] = analysis.resumed_at;
  parts["seconds"] = analysis.seconds;
  parts["lnl"] = analysis.lnl;
  parts["split_deviation"] = analysis.split_deviation;
  parts["stopped_by_rule"] = analysis.stopped_by_rule;
  parts["marginal_likelihood"] = analysis.marginal_likelihood;
  parts["device"] = to_str(to_string(analysis.device));
  return parts;
}

nb::dict run(Session& session, nb::dict source, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  std::string text;
  phylo::RunOptions options{.resume = keywords.flag("resume"),
                            .overwrite = keywords.flag("overwrite"),
                            .on_text = [&](std::string_view more) { text += more; }};
  const std::string plot = path_if_given(keywords, "plot");
  phylo::RunReport report;
  nb::dict parts =
      run_on_script(session, std::move(source), [&](Context& context, const auto& script, auto& notes) {
        Picture picture(plot);
        options.on_warning = [&](std::string_view warning) { notes.emplace_back(warning); };
        report = phylo::run(context, script, options);
        picture.save([&] { return phylo::plot(context, report); });
      });
  nb::list analyses;
  for (const phylo::AnalysisReport& analysis : report.analyses) {
    analyses.append(to_dict(analysis));
  }
  parts["analyses"] = analyses;
  parts["sump"] = report.parameters ? nb::object(python::to_dict(*report.parameters)) : nb::none();
  parts["sumt"] = report.trees ? nb::object(python::to_dict(*report.trees)) : nb::none();
  parts["text"] = to_str(text);
  return parts;
}

}  // namespace

void bind_phylo(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("lnl", lnl, "session"_a, "source"_a);
  module.def("check", check, "session"_a, "source"_a);
  module.def("run", run, "session"_a, "source"_a, "keywords"_a);
  bind_summaries(module);
}

}  // namespace headrace::python
