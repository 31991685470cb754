// sump and sumt.
#include <fmt/core.h>

#include <optional>

#include "frame/values.hpp"
#include "headrace/io/line_reader.hpp"
#include "phylo/commands.hpp"
#include "phylo/figures.hpp"

namespace headrace::cli {
namespace {

using Path = std::filesystem::path;

constexpr Choices<bool, 2> consensus_types{{{"halfcompat", false}, {"allcompat", true}}};
constexpr Choices<phylo::ConsensusFormat, 2> consensus_formats{
    {{"figtree", phylo::ConsensusFormat::figtree}, {"simple", phylo::ConsensusFormat::simple}}};

phylo::BurnIn parse_burn_in(std::string_view text) {
  if (const auto samples = io::to_number<std::int64_t>(text); samples && *samples >= 0) {
    return {.samples = samples};
  }
  const bool in_percent = text.ends_with('%');
  const double fraction =
      io::to_number(text.substr(0, text.size() - (in_percent ? 1 : 0))).value_or(-1) / (in_percent ? 100 : 1);
  if (fraction >= 0 && fraction < 1) {
    return {.fraction = fraction};
  }
  throw InputError(fmt::format("expected a number of samples, or a share such as 0.1 or 10%, but found {}",
                               io::quote(text)));
}

/// What both commands take and do.
class Summary : public Command {
 protected:
  explicit Summary(std::string_view ending) : ending_(ending) {}

  Argument names_argument() {
    return {.name = "NAME",
            .help = fmt::format("The analysis whose NAME.run1{0}, NAME.run2{0} and so on are read, or else "
                                "the {0} files themselves",
                                ending_),
            .set = append(names_),
            .arity = Arity::one_or_more};
  }

  std::vector<Flag> shared_flags(phylo::BurnIn& burn_in, std::string picture) {
    return {
        {.name = "--burn-in",
         .alias = "--burnin",
         .value = "AMOUNT",
         .help =
             "What is left out at the start of each run: a number of samples, or a share such as 0.1 or 10%",
         .by_default = "25%",
         .set = store(burn_in, parse_burn_in)},
        {.name = "--central",
         .help = "Give the central 95% intervals, and not the shortest",
         .set = enable(central_)},
        {.name = "--output",
         .letter = 'o',
         .value = "NAME",
         .help = "How the outputs' names begin, or a folder for them",
         .by_default = "as the samples' do, beside them",
         .set = store(output_)},
        {.name = "--plot",
         .value = "FILE",
         .help = fmt::format("Draw {}, as .png or .svg", picture),
         .by_default = "none",
         .set = store(plot_)}};
  }

  template <class Options, class Summarise, class Write>
  ExitStatus run_with(Invocation& invocation, Options options, const Summarise& summarise,
                      const Write& write) {
    std::vector<Path> files;
    for (const Path& name : names_) {
      std::ranges::copy(phylo::sample_files(name, ending_), std::back_inserter(files));
    }
    const io::ImageFormat format = plot_ ? io::image_format_of(*plot_) : io::ImageFormat();
    io::Output* const picture = plot_ ? &invocation.open_output(*plot_, files) : nullptr;
    options.hpd = !central_;
    const auto summary = summarise(invocation.begin_compute(), files, options);
    invocation.begin_write();
    invocation.warn(summary.notes);
    write(summary, phylo::summary_name(files.front(), output_));
    if (picture != nullptr) {
      picture->write(io::render(phylo::plot(summary), format));
    }
    if (!invocation.options().json) {
      print(phylo::describe(summary), invocation.cancellation());
    }
    add_figures(invocation.figures(), summary);
    return ExitStatus::done;
  }

 private:
  std::string_view ending_;
  std::vector<Path> names_;
  Path output_;
  std::optional<Path> plot_;
  bool central_ = false;
};

class Sump : public Summary {
 public:
  Sump() : Summary(".p") {}

  Usage usage() override {
    return {.description =
                "Prints each parameter's mean, 95% interval, effective sample size and PSRF, and writes "
                ".pstat, .lstat "
                "and for mixed models .mstat. It needs no matrix, and the run may still be going on.",
            .arguments = {names_argument()},
            .groups = {{.title = "Summary", .flags = shared_flags(options_.burn_in, "the traces")}},
            .examples = {
                "headrace phylo sump examples/phylo/sampled --burn-in 10% -o summary --plot traces.png"}};
  }

  ExitStatus run(Invocation& invocation) override {
    return run_with(invocation, options_, phylo::sump,
                    [](const phylo::Sump& summary, const Path& name) { phylo::write(summary, name); });
  }

 private:
  phylo::SumpOptions options_;
};

class Sumt : public Summary {
 public:
  Sumt() : Summary(".t") {}

  Usage usage() override {
    std::vector<Flag> flags = shared_flags(options_.burn_in, "the consensus tree");
    flags.insert(
        flags.end(),
        {{.name = "--consensus",
          .value = "TYPE",
          .help = "halfcompat has the splits of half of the trees; allcompat adds all others that fit",
          .by_default = "halfcompat",
          .set = store(options_.all_compatible, one_of(consensus_types))},
         {.name = "--format",
          .value = "FORMAT",
          .help = "Of .con.tre: figtree, with intervals in comments, or simple",
          .by_default = "figtree",
          .set = store(format_, one_of(consensus_formats))},
         {.name = "--min-frequency",
          .value = "SHARE",
          .help = "List the splits that have this frequency in some run",
          .by_default = "0.1",
          .set = store(options_.least_frequency, parse_number)},
         {.name = "--outgroup",
          .value = "TAXON",
          .help = "The taxon at the root of the consensus",
          .by_default = "that of the run",
          .set = store(options_.outgroup)},
         {.name = "--delete",
          .value = "TAXON",
          .help = "Prune it from every tree. It may be repeated",
          .by_default = "none",
          .repeats = true,
          .set = append(options_.deleted)}});
    return {.description =
                "Prints the consensus tree and how well the runs agree, and writes .parts, .tstat, .vstat, "
                ".trprobs and "
                ".con.tre. It needs no matrix, and the run may still be going on.",
            .arguments = {names_argument()},
            .groups = {{.title = "Summary", .flags = flags}}};
  }

  ExitStatus run(Invocation& invocation) override {
    return run_with(invocation, options_, phylo::sumt, [&](const phylo::Sumt& summary, const Path& name) {
      phylo::write(summary, name, format_);
    });
  }

 private:
  phylo::SumtOptions options_;
  phylo::ConsensusFormat format_ = phylo::ConsensusFormat::figtree;
};

}  // namespace

std::unique_ptr<Command> make_phylo_sump() {
  return std::make_unique<Sump>();
}

std::unique_ptr<Command> make_phylo_sumt() {
  return std::make_unique<Sumt>();
}

}  // namespace headrace::cli
