#include "headrace/phylo/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "headrace/io/growing_file.hpp"
#include "headrace/io/panel.hpp"
#include "phylo/mcmc/sample.hpp"
#include "phylo/script/naming.hpp"
#include "phylo/summary/wording.hpp"

namespace headrace::phylo {
namespace {

using Path = std::filesystem::path;

std::string describe(const AnalysisReport& report) {
  const auto taken = static_cast<double>(report.generations - report.resumed_at);
  std::string text =
      fmt::format("{} at generation {}", report.stopped_by_rule ? "Stopped by the rule" : "Finished",
                  io::format_grouped(static_cast<double>(report.generations)));
  if (taken > 0) {
    const double rate = taken / report.seconds;
    text += fmt::format(" after {}, at {} a second", duration_text(report.seconds),
                        io::format_grouped(rate, rate < 100 ? 1 : 0));
  }
  text += report.split_deviation ? fmt::format("; split deviation {:.4f}\n", *report.split_deviation) : "\n";
  if (report.marginal_likelihood) {
    text += fmt::format("Log marginal likelihood: {:.2f} (by run: {:.2f})\n", *report.marginal_likelihood,
                        fmt::join(report.marginal_likelihoods, ", "));
  }
  return text;
}

class Runner {
 public:
  Runner(Context& context, const Script& script, const RunOptions& options)
      : context_(&context), script_(&script), options_(options) {
    options_.on_text = [this, show = options.on_text](std::string_view text) {
      keep(text);
      if (show) {
        show(text);
      }
    };
    options_.on_warning = [this, show = options.on_warning](std::string_view text) {
      keep(fmt::format("Warning: {}\n", text));
      if (show) {
        show(text);
      }
    };
  }

  RunReport run() {
    check_samples_to_read(script_->plan());
    std::set<Path> names;
    for (const SampleStep* step : script_->plan().analyses()) {
      if (names.insert(step->name).second) {
        check_outputs(*step, options_for(*step), script_->inputs());
      }
    }
    for (const auto& step : script_->plan().steps) {
      std::visit([this](const auto& each) { take(each); }, step);
    }
    return std::move(report_);
  }

 private:
  /// A request to overwrite outweighs `append=yes`, unless the samples are of an earlier step.
  RunOptions options_for(const SampleStep& step) const {
    RunOptions options = options_;
    options.resume =
        options.resume ||
        (step.course.append &&
         (!options.overwrite || std::ranges::count(report_.analyses, step.name, &AnalysisReport::name) > 0));
    return options;
  }

  void keep(std::string_view text) {
    if (log_) {
      log_->append(text);
    }
  }

  void take(const SampleStep& step) {
    if (step.is_implied) {
      options_.on_text("The file asks for no analysis, so it gets `mcmc; sump; sumt;`\n");
    }
    if (step.course.stop_rule && (step.analysis.sampling.runs == 1 || !step.analysis.sampling.diagnose)) {
      options_.on_warning("stoprule has no effect without two runs and mcmcdiagn=yes");
    }
    options_.on_text(phylo::describe(step, false));
    report_.analyses.push_back(sample(*context_, step, options_for(step)));
    options_.on_text(describe(report_.analyses.back()));
    report_.parameters.reset();
    report_.trees.reset();
  }

  static std::vector<Path> paths_of(const SummaryFiles& files, std::string_view ending, int tree = 0,
                                    int trees = 1) {
    std::vector<Path> paths(files.runs);
    for (int run = 0; run < files.runs; ++run) {
      paths[run] = sample_path(files.name, ending, run, files.runs, tree, trees);
    }
    return paths;
  }

  template <class Summary>
  void show(const Summary& summary) {
    for (const std::string& note : summary.notes) {
      options_.on_warning(note);
    }
    options_.on_text(fmt::format("\n{}", phylo::describe(summary)));
  }

  void take(const SumpStep& step) {
    report_.parameters = sump(*context_, paths_of(step.files, ".p"), step.options);
    write(*report_.parameters, step.files.output, step.files.digits);
    show(*report_.parameters);
  }

  void take(const SumtStep& step) {
    const SummaryFiles& files = step.files;
    for (int tree = 0; tree < files.trees; ++tree) {
      Sumt summary = sumt(*context_, paths_of(files, ".t", tree, files.trees), step.options);
      write(summary, sample_path(files.output, "", 0, 1, tree, files.trees), step.format, files.digits);
      show(summary);
      if (tree == 0) {
        report_.trees = std::move(summary);
      }
    }
  }

  void take(const LogStep& step) {
    log_.reset();
    if (step.file.empty()) {
      return;
    }
    std::error_code ignored;
    for (const Path& input : script_->inputs()) {
      if (std::filesystem::equivalent(step.file, input, ignored)) {
        throw InputError(
            fmt::format("the log {} is an input, and would be written over", step.file.string()));
      }
    }
    log_.emplace(step.file);
    if (step.replace && !options_.resume) {
      log_->cut(0);
    }
  }

  Context* context_;
  const Script* script_;
  RunOptions options_;
  std::optional<io::GrowingFile> log_;
  RunReport report_;
};

}  // namespace

RunReport run(Context& context, const Script& script, const RunOptions& options) {
  if (options.resume && options.overwrite) {
    throw InputError("a run cannot both resume its outputs and overwrite them");
  }
  return Runner(context, script, options).run();
}

}  // namespace headrace::phylo
