#include "headrace/phylo/run.hpp"

#include <optional>

#include "phylo/commands.hpp"
#include "phylo/figures.hpp"
#include "phylo/script_flags.hpp"

namespace headrace::cli {
namespace {

void add_figures(Figures& figures, const phylo::AnalysisReport& analysis) {
  const auto taken = static_cast<double>(analysis.generations - analysis.resumed_at);
  figures.add("name", analysis.name.string());
  figures.add("seed", analysis.seed);
  figures.add("generations", analysis.generations);
  figures.add("resumed_at", analysis.resumed_at);
  figures.add("generations_per_second", taken > 0 ? std::optional(taken / analysis.seconds) : std::nullopt);
  figures.add("lnl", analysis.lnl.front());
  figures.add("split_deviation", analysis.split_deviation);
  figures.add("stopped_by_rule", analysis.stopped_by_rule);
  figures.add("marginal_likelihood", analysis.marginal_likelihood);
}

class Run : public Command {
 public:
  Usage usage() override {
    FlagGroup model = script_.group();
    model.flags.push_back(
        script_.tree_flag("The starting tree, in Newick or NEXUS", "the file's, or a random one"));
    model.flags.push_back(script_.seed_flag());
    return {
        .description =
            "Runs the commands of a MrBayes file as they are, and writes MrBayes's files. The whole file is "
            "checked "
            "before anything is sampled. An alignment without commands gets `mcmc; sump; sumt;`. Clock, "
            "codon, "
            "doublet and covarion models are refused.",
        .arguments = {script_.argument("FILE")},
        .groups =
            {model,
             {.title = "Outputs",
              .flags =
                  {{.name = "--output",
                    .letter = 'o',
                    .value = "NAME",
                    .help = "How the outputs' names begin, or a folder for them",
                    .by_default = "filename=, or the matrix's file name, in the working folder",
                    .set = store(script_.options.output)},
                   {.name = "--resume",
                    .help =
                        "Go on from the checkpoint, if there is one. A larger ngen extends a finished run",
                    .set = enable(options_.resume)},
                   {.name = "--overwrite",
                    .help = "Replace earlier samples, which are otherwise an error",
                    .set = enable(options_.overwrite)},
                   {.name = "--plot",
                    .value = "FILE",
                    .help = "Draw the traces and the consensus tree, as .png or .svg",
                    .by_default = "none",
                    .set = store(plot_)}}}},
        .examples = {"headrace phylo run examples/phylo/simulated.fa --model HKY+G --set ngen=20000 -o hky"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const phylo::Script script = script_.read(invocation);
    const io::ImageFormat format = plot_ ? io::image_format_of(*plot_) : io::ImageFormat();
    io::Output* const picture = plot_ ? &invocation.open_output(*plot_, script.inputs()) : nullptr;
    options_.on_text = [&](std::string_view text) { invocation.narrate(text); };
    options_.on_warning = [&](std::string_view text) { invocation.warn(text); };
    Context& context = invocation.begin_compute();
    const phylo::RunReport report = phylo::run(context, script, options_);
    const std::string image = plot_ ? io::render(phylo::plot(context, report), format) : "";
    invocation.begin_write();
    if (picture != nullptr) {
      picture->write(image);
    }
    Figures& figures = invocation.figures();
    if (!report.analyses.empty()) {
      add_figures(figures, report.analyses.back());
      invocation.set_device(report.analyses.back().device);
    }
    const auto add_summary = [&](std::string_view name, const auto& summary) {
      if (Figures inner; summary) {
        cli::add_figures(inner, *summary);
        figures.add(name, inner);
      }
    };
    add_summary("sump", report.parameters);
    add_summary("sumt", report.trees);
    return ExitStatus::done;
  }

 private:
  ScriptFlags script_;
  phylo::RunOptions options_;
  std::optional<std::filesystem::path> plot_;
};

}  // namespace

std::unique_ptr<Command> make_phylo_run() {
  return std::make_unique<Run>();
}

}  // namespace headrace::cli
