#include "headrace/phylo/sump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/panel.hpp"
#include "headrace/io/text.hpp"
#include "phylo/model/special_functions.hpp"
#include "phylo/model/substitution.hpp"
#include "phylo/summary/files.hpp"
#include "phylo/summary/statistics.hpp"

namespace headrace::phylo {
namespace {

using Runs = std::vector<std::span<const double>>;

std::vector<std::vector<double>> read_table(const Text& text, std::vector<std::string>& headings) {
  std::vector<std::vector<double>> columns;
  Scanner scanner(text);
  while (scanner.skip_blanks()) {
    std::string_view line = scanner.rest().substr(0, scanner.rest().find('\n'));
    if (line.starts_with('#') && !line.starts_with("#NEXUS")) {
      scanner.skip_line();
      continue;
    }
    const bool is_heading = columns.empty();
    std::size_t count = 0;
    for (std::string_view word = io::take_word(line); !word.empty(); word = io::take_word(line), ++count) {
      if (is_heading) {
        headings.emplace_back(word);
        columns.emplace_back();
      } else if (const std::optional<double> value = io::to_number(word); !value || !std::isfinite(*value)) {
        scanner.fail(fmt::format("expected a number in column {}, but found {}", count + 1, io::quote(word)));
      } else if (count < columns.size()) {
        columns[count].push_back(*value);
      }
    }
    if (is_heading &&
        (count < 2 || io::lower_case(headings[0]) != "gen" || io::lower_case(headings[1]) != "lnl")) {
      scanner.fail("expected the headings of a .p file, which begin with Gen and LnL");
    }
    if (count != columns.size()) {
      scanner.fail(fmt::format("the line has {} numbers, for {} headings", count, columns.size()));
    }
    scanner.skip_line();
  }
  if (columns.empty()) {
    throw InputError(text.name + " has no samples");
  }
  return columns;
}

Runs kept_samples(const Sump& summary, std::size_t column) {
  Runs runs;
  for (const auto& run : summary.traces) {
    runs.push_back(std::span(run[column]).subspan(summary.burn_in, summary.samples));
  }
  return runs;
}

ParameterSummary summarise(const std::string& name, const Runs& runs, bool hpd) {
  ParameterSummary parameter{.name = name, .distribution = distribution_of(runs, hpd)};
  std::vector<double> sizes;
  for (const std::span<const double> run : runs) {
    if (const std::optional<double> size = effective_size(run)) {
      sizes.push_back(*size);
    }
  }
  if (sizes.size() == runs.size()) {
    parameter.least_ess = std::ranges::min(sizes);
    parameter.mean_ess = mean_of(sizes);
  }
  return parameter;
}

/// Empty for a column that is no choice of model.
std::vector<std::string> model_names(std::string_view heading) {
  std::vector<std::string> names;
  if (heading.starts_with("gtrsubmodel")) {
    names = rate_groupings();
  } else if (io::lower_case(heading).starts_with("aamodel")) {
    for (const std::string_view name : protein_matrix_names()) {
      names.emplace_back(name).front() += 'A' - 'a';
    }
  }
  return names;
}

void add_models(Sump& summary, const std::string& heading, const Runs& runs, double least_probability) {
  const std::vector<std::string> names = model_names(heading);
  std::map<double, std::vector<double>> counts;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const double model : runs[run]) {
      ++counts.try_emplace(model, runs.size()).first->second[run];
    }
  }
  std::vector<ModelSummary> models;
  for (auto& [model, probabilities] : counts) {
    for (double& probability : probabilities) {
      probability /= static_cast<double>(summary.samples);
    }
    // Some versions of MrBayes write a grouping's code, and not its number.
    const bool is_listed = model >= 0 && model < static_cast<double>(names.size());
    if (mean_of(probabilities) > least_probability) {
      models.push_back(
          {fmt::format("{}[{}]", heading,
                       is_listed ? names[static_cast<std::size_t>(model)] : fmt::format("{:.0f}", model)),
           probabilities});
    }
  }
  std::ranges::stable_sort(models, std::greater(),
                           [](const ModelSummary& model) { return mean_of(model.probabilities); });
  summary.models.insert(summary.models.end(), models.begin(), models.end());
}

/// The means of the likelihood, and not of its log.
std::string likelihood_row(std::vector<double> logs, int digits) {
  const double arithmetic = log_mean_exp(logs);
  std::ranges::transform(logs, logs.begin(), std::negate());
  return cells({arithmetic, -log_mean_exp(logs)}, digits).substr(1) + "\tno\n";
}

std::string likelihood_table(const Sump& summary, int digits) {
  const Runs runs = kept_samples(summary, 1);
  std::string text =
      fmt::format("{}arithmetic_mean\tharmonic_mean\tvalues_discarded\n", runs.size() > 1 ? "run\t" : "");
  std::vector<double> all;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    all.insert(all.end(), runs[run].begin(), runs[run].end());
    text += runs.size() > 1
                ? fmt::format("{}\t{}", run + 1, likelihood_row({runs[run].begin(), runs[run].end()}, digits))
                : "";
  }
  return text + (runs.size() > 1 ? "all\t" : "") + likelihood_row(all, digits);
}

std::string figure_text(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "NA";
}

}  // namespace

Sump sump(Context& context, const std::vector<std::filesystem::path>& files, const SumpOptions& options) {
  Sump summary;
  std::vector<std::int64_t> lengths;
  for (const std::filesystem::path& file : files) {
    const Text text = read_samples(file, context.options().cancellation, summary.notes);
    take_id(text, summary.id, summary.notes);
    std::vector<std::string> headings;
    lengths.push_back(std::ssize(summary.traces.emplace_back(read_table(text, headings)).front()));
    if (summary.columns.empty()) {
      summary.columns = headings;
    } else if (headings != summary.columns) {
      throw InputError(fmt::format("{} and {} have different columns, so they are not runs of one analysis",
                                   files.front().string(), text.name));
    }
  }
  const Window window = window_of(files, lengths, options.burn_in, summary.notes);
  summary.burn_in = window.first;
  summary.samples = window.count;
  summary.lnl = summarise(summary.columns[1], kept_samples(summary, 1), options.hpd);
  for (std::size_t column = 2; column < summary.columns.size(); ++column) {
    context.checkpoint("summarising",
                       static_cast<double>(column) / static_cast<double>(summary.columns.size()));
    const std::string& heading = summary.columns[column];
    if (!model_names(heading).empty()) {
      add_models(summary, heading, kept_samples(summary, column), options.least_model_probability);
    } else if (heading != "LnPr") {
      summary.parameters.push_back(summarise(heading, kept_samples(summary, column), options.hpd));
    }
  }
  return summary;
}

void write(const Sump& summary, const std::filesystem::path& name, int digits) {
  const bool several = summary.traces.size() > 1;
  const std::string id = fmt::format("[ID: {}]\n", summary.id);
  std::string text = id + "Parameter\tMean\tVariance\tLower\tUpper\tMedian\t" +
                     (several ? "minESS\tavgESS\tPSRF\n" : "ESS\n");
  for (const ParameterSummary& parameter : summary.parameters) {
    const Distribution& found = parameter.distribution;
    text += parameter.name;
    text += cells({found.mean, found.variance, found.lower, found.upper, found.median, parameter.least_ess},
                  digits);
    text += several ? cells({parameter.mean_ess, found.psrf}, digits) + "\n" : "\n";
  }
  write_whole(name, ".pstat", text);
  write_whole(name, ".lstat", id + likelihood_table(summary, digits));
  if (std::ranges::all_of(summary.columns,
                          [](const std::string& heading) { return model_names(heading).empty(); })) {
    return;
  }
  text = id + "\n\nModel\tProbability" + (several ? "\tStd_dev\tMin_prob\tMax_prob\n" : "\n");
  for (const auto& [model, probabilities] : summary.models) {
    const auto [least, most] = std::ranges::minmax(probabilities);
    text += model + cells({mean_of(probabilities)}, digits);
    text += several ? cells({std::sqrt(variance_of(probabilities)), least, most}, digits) + "\n" : "\n";
  }
  write_whole(name, ".mstat", text);
}

std::string describe(const Sump& summary) {
  std::size_t width = 9;
  for (const std::string& heading : summary.columns) {
    width = std::max(width, std::min<std::size_t>(heading.size(), 30));
  }
  constexpr std::string_view row = "{:<{}} {:>12} {:>12} {:>12} {:>12} {:>8} {:>6}\n";
  std::string text = fmt::format(
      "{} samples from {}, after a burn-in of {}\n", io::format_grouped(static_cast<double>(summary.samples)),
      summary.traces.size() == 1 ? "one run" : fmt::format("each of {} runs", summary.traces.size()),
      io::format_grouped(static_cast<double>(summary.burn_in)));
  text += fmt::format(row, "Parameter", width, "Mean", "Median", "95% from", "to", "min ESS", "PSRF");
  bool is_doubtful = false;
  const auto add = [&](const ParameterSummary& parameter, int decimals) {
    const Distribution& found = parameter.distribution;
    text += fmt::format(row, parameter.name, width, figure_text(found.mean, decimals),
                        figure_text(found.median, decimals), figure_text(found.lower, decimals),
                        figure_text(found.upper, decimals), figure_text(parameter.least_ess, 0),
                        figure_text(found.psrf, 3));
    is_doubtful = is_doubtful || parameter.mean_ess.value_or(HUGE_VAL) < 100 || found.psrf.value_or(1) > 1.1;
  };
  add(summary.lnl, 2);
  for (const ParameterSummary& parameter : summary.parameters) {
    add(parameter, 5);
  }
  for (const ModelSummary& model : summary.models) {
    text += fmt::format("{} has probability {:.3f}\n", model.name, mean_of(model.probabilities));
  }
  return text + (is_doubtful ? "An ESS is below 100, or a PSRF above 1.1: the runs should be longer.\n" : "");
}

}  // namespace headrace::phylo
