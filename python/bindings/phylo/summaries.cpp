#include "phylo/summaries.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "frame/results.hpp"
#include "frame/session.hpp"

namespace headrace::python {
namespace {

std::vector<double> row_of(const phylo::Distribution& found) {
  return {found.mean, found.variance, found.median, found.lower, found.upper, found.psrf.value_or(NAN)};
}

std::vector<std::string> texts_of(nb::handle list) {
  std::vector<std::string> texts;
  for (const nb::handle text : list) {
    texts.emplace_back(text_of(text));
  }
  return texts;
}

template <class Options, class Summarise, class Write>
nb::dict summarise_with(Session& session, const nb::list& given, const Keywords& keywords,
                        std::string_view ending, Options options, const Summarise& summarise,
                        const Write& write) {
  const std::vector<std::string> names = texts_of(given);
  const double burn_in = keywords.number("burn_in");
  options.burn_in = burn_in < 1 ? phylo::BurnIn{.fraction = burn_in}
                                : phylo::BurnIn{.samples = keywords.integer("burn_in", 1, INT64_MAX)};
  options.hpd = !keywords.flag("central");
  const std::string output = path_if_given(keywords, "output");
  const std::string plot = path_if_given(keywords, "plot");
  std::invoke_result_t<Summarise, Context&, std::vector<std::filesystem::path>, Options> summary;
  session.run(Session::unknown_seconds, [&](Context& context) {
    Picture picture(plot);
    std::vector<std::filesystem::path> files;
    for (const std::string& name : names) {
      std::ranges::copy(phylo::sample_files(name, ending), std::back_inserter(files));
    }
    summary = summarise(context, files, options);
    if (!output.empty()) {
      write(summary, phylo::summary_name(files.front(), output));
    }
    picture.save([&] { return phylo::plot(summary); });
  });
  return to_dict(summary);
}

nb::dict sump(Session& session, const nb::list& names, nb::dict keywords) {
  return summarise_with(session, names, Keywords(std::move(keywords)), ".p", phylo::SumpOptions(),
                        phylo::sump,
                        [](const auto& summary, const auto& name) { phylo::write(summary, name); });
}

nb::dict sumt(Session& session, const nb::list& names, nb::dict arguments) {
  using enum phylo::ConsensusFormat;
  const std::vector<std::string> deleted = texts_of(arguments["delete"]);
  const Keywords keywords(std::move(arguments));
  const auto format =
      keywords.choice<phylo::ConsensusFormat>("format", {{"figtree", figtree}, {"simple", simple}});
  const phylo::SumtOptions options{
      .least_frequency = keywords.number("min_frequency"),
      .all_compatible = keywords.choice<bool>("consensus", {{"halfcompat", false}, {"allcompat", true}}),
      .outgroup = keywords.has("outgroup") ? keywords.text("outgroup") : "",
      .deleted = deleted};
  return summarise_with(session, names, keywords, ".t", options, phylo::sumt,
                        [&](const auto& summary, const auto& name) { phylo::write(summary, name, format); });
}

}  // namespace

nb::dict to_dict(const phylo::Sump& summary) {
  std::vector<std::string> names;
  std::vector<double> figures;
  const auto add = [&](const phylo::ParameterSummary& parameter) {
    names.push_back(parameter.name);
    std::ranges::copy(row_of(parameter.distribution), std::back_inserter(figures));
    figures.insert(figures.end(), {parameter.least_ess.value_or(NAN), parameter.mean_ess.value_or(NAN)});
  };
  add(summary.lnl);
  std::ranges::for_each(summary.parameters, add);
  nb::list traces;
  for (const auto& run : summary.traces) {
    nb::dict columns;
    for (std::size_t column = 0; column < run.size(); ++column) {
      columns[to_str(summary.columns[column])] = to_array(run[column]);
    }
    traces.append(columns);
  }
  nb::dict models;
  for (const phylo::ModelSummary& model : summary.models) {
    models[to_str(model.name)] = model.probabilities;
  }
  nb::dict parts;
  parts["names"] = to_list(names);
  parts["figures"] = to_array(std::move(figures), 8);
  parts["traces"] = traces;
  parts["models"] = models;
  parts["burn_in"] = summary.burn_in;
  parts["samples"] = summary.samples;
  parts["text"] = to_str(describe(summary));
  parts["notes"] = to_list(summary.notes);
  return parts;
}

nb::dict to_dict(const phylo::Sumt& summary) {
  std::vector<std::string> splits;
  std::vector<double> figures;
  for (const phylo::SplitSummary& split : summary.splits) {
    splits.push_back(split.taxa);
    figures.push_back(split.probability);
    std::ranges::copy(row_of(split.length.value_or(phylo::Distribution{NAN, NAN, NAN, NAN, NAN})),
                      std::back_inserter(figures));
  }
  nb::dict topologies;
  for (const phylo::TopologySummary& topology : summary.topologies) {
    topologies[to_str(topology.newick)] = topology.probability;
  }
  nb::dict parts;
  parts["taxa"] = to_list(summary.taxa);
  parts["splits"] = to_list(splits);
  parts["figures"] = to_array(std::move(figures), 7);
  parts["topologies"] = topologies;
  parts["consensus"] = to_str(consensus_newick(summary));
  parts["split_deviation"] = summary.mean_deviation;
  parts["burn_in"] = summary.burn_in;
  parts["samples"] = summary.samples;
  parts["text"] = to_str(describe(summary));
  parts["notes"] = to_list(summary.notes);
  return parts;
}

std::string path_if_given(const Keywords& keywords, const char* name) {
  return keywords.has(name) ? keywords.path(name) : "";
}

Picture::Picture(const std::string& path) {
  if (!path.empty()) {
    format_ = io::image_format_of(path);
    output_.emplace(path);
  }
}

void bind_summaries(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("sump", sump, "session"_a, "names"_a, "keywords"_a);
  module.def("sumt", sumt, "session"_a, "names"_a, "keywords"_a);
}

}  // namespace headrace::python
