// The options of set, mcmc, ss, sump and sumt.
#include <fmt/core.h>

#include <algorithm>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "phylo/script/workspace.hpp"

namespace headrace::phylo {
namespace {

constexpr std::int64_t most_generations = 1'000'000'000'000;

template <class Number>
Choice whole(std::string_view name, Statement& statement, Number& target, std::int64_t least,
             std::int64_t most = most_generations) {
  return {name,
          [&statement, &target, least, most] { target = static_cast<Number>(statement.whole(least, most)); }};
}

Choice real(std::string_view name, Statement& statement, double& target, double least, double most) {
  return {name, [&statement, &target, least, most] { target = statement.number(least, most); }};
}

Choice toggle(std::string_view name, Statement& statement, bool& target) {
  return {name, [&statement, &target] { target = statement.yes_or_no(); }};
}

/// Whether it is the second of two words.
Choice either(std::string_view name, Statement& statement, bool& target, std::string_view first,
              std::string_view second) {
  return {name, [&statement, &target, first, second] { target = statement.one_of({first, second}) == 1; }};
}

/// As in MrBayes, mcmc, sump and sumt have one burn-in between them.
void add_burn_in(std::vector<Choice>& options, Statement& statement, Workspace& workspace) {
  Sampling& sampling = workspace.sampling;
  options.insert(options.end(), {toggle("relburnin", statement, sampling.relative_burn_in),
                                 whole("burnin", statement, sampling.burn_in, 0),
                                 real("burninfrac", statement, sampling.burn_in_fraction, 0, 0.99)});
}

void add_files(std::vector<Choice>& options, Statement& statement, SummaryFiles& files) {
  options.insert(options.end(),
                 {whole("nruns", statement, files.runs, 1, 1000),
                  {"filename", [&] { files.name = statement.unbroken("a file's name"); }},
                  {"outputname", [&] { files.output = statement.unbroken("a file's name"); }}});
}

void set_partition(Statement& statement, Workspace& workspace) {
  workspace.need_matrix(statement);
  const Token& word = statement.word("a partition's name");
  std::vector<std::string> names;
  int found = io::to_number<int>(word.text).value_or(0) - 1;
  for (const auto& [name, partition] : workspace.partitions) {
    found = word.is(name) ? static_cast<int>(names.size()) : found;
    names.push_back(name);
  }
  if (found < 0 || found >= std::ssize(names)) {
    statement.fail(fmt::format("unknown partition {}{}", io::quote(word.text),
                               io::did_you_mean(io::nearest(word.text, names))));
  }
  workspace.use(workspace.partitions[found].second);
}

}  // namespace

std::vector<Choice> set_options(Statement& statement, Workspace& workspace) {
  std::vector<Choice> options{
      {"partition", [&] { set_partition(statement, workspace); }},
      {"seed", [&] { workspace.course.seed = statement.whole(INT64_MIN, INT64_MAX); }},
      {"swapseed", [&] { workspace.course.swap_seed = statement.whole(INT64_MIN, INT64_MAX); }},
      {"dir", [&] { workspace.folder = statement.unbroken("a folder"); }},
      whole("precision", statement, workspace.sampling.digits, 3, 15),
      toggle("scientific", statement, workspace.sampling.scientific),
      {"beagleprecision", [&] {
         workspace.sampling.precision =
             statement.one_of({"single", "double"}) == 0 ? Precision::mixed : Precision::full;
       }}};
  // These ask for no prompts, and there are none.
  add_ignored(options, statement, workspace, {"autoclose", "nowarnings", "quitonerror", "mode"});
  add_ignored(options, statement, workspace, {"autoreplace", "autooverwrite"},
              "samples are replaced only on request");
  add_ignored(options, statement, workspace, {"usebeagle", "beagledevice", "beagleresource"},
              "BEAGLE is not used, and the device is chosen when the run is started");
  add_ignored(options, statement, workspace,
              {"beaglescaling", "beaglesse", "beaglethreads", "beaglethreadcount", "beaglefloattips",
               "beagleopenmp", "beaglefreq"},
              "BEAGLE is not used");
  add_ignored(options, statement, workspace, {"speciespartition", "npthreads"},
              "it belongs to a model that is not in use");
  return options;
}

std::vector<Choice> mcmc_options(Statement& statement, Workspace& workspace) {
  Sampling& sampling = workspace.sampling;
  Course& course = workspace.course;
  std::vector<Choice> options{
      whole("ngen", statement, course.generations, 1),
      {"nruns",
       [&] {
         sampling.runs = workspace.sump.files.runs = workspace.sumt.files.runs =
             static_cast<int>(statement.whole(1, 1000));
       }},
      whole("nchains", statement, sampling.chains, 1, 256),
      real("temperature", statement, sampling.temperature, 0, 1000),
      whole("swapfreq", statement, sampling.swap_every, 1),
      whole("nswaps", statement, sampling.swaps, 0, 10'000),
      whole("samplefreq", statement, sampling.sample_every, 1),
      whole("printfreq", statement, course.print_every, 1),
      toggle("mcmcdiagn", statement, sampling.diagnose),
      whole("diagnfreq", statement, sampling.diagnose_every, 1),
      either("diagnstat", statement, sampling.largest_deviation, "avgstddev", "maxstddev"),
      real("minpartfreq", statement, sampling.least_frequency, 0, 1),
      toggle("stoprule", statement, course.stop_rule),
      real("stopvalue", statement, course.stop_value, 0, 1),
      toggle("checkpoint", statement, course.checkpoints),
      whole("checkfreq", statement, course.checkpoint_every, 1),
      {"filename", [&] { workspace.set_filename(statement.unbroken("a file's name")); }},
      either("startparams", statement, workspace.reset_parameters, "current", "reset"),
      whole("nperts", statement, sampling.perturbations, 0, 1'000'000),
      toggle("data", statement, sampling.with_data),
      toggle("ordertaxa", statement, sampling.ordered_taxa),
      toggle("append", statement, course.append),
      toggle("autotune", statement, sampling.tune),
      whole("tunefreq", statement, sampling.tune_every, 1, 1'000'000'000),
      {"seed", [&] { course.seed = statement.whole(INT64_MIN, INT64_MAX); }},
      {"swapseed", [&] { course.swap_seed = statement.whole(INT64_MIN, INT64_MAX); }},
      {"savebrlens",
       [&] {
         if (!statement.yes_or_no()) {
           workspace.note(statement.located("savebrlens=no has no effect: trees always have their lengths"));
         }
       }},
      {"reweight", [&] {
         const std::vector<double> shares = statement.numbers(0, 100);
         if (shares.size() < 2 || shares[0] > 0 || shares[1] > 0) {
           refuse(statement, "reweight");
         }
       }}};
  const auto start_tree = [&] {
    const std::size_t start = statement.one_of({"current", "user", "random", "parsimony"});
    workspace.random_start = start >= 2;
    sampling.parsimony_start = start == 3;
  };
  options.insert(options.end(), {{"starttree", start_tree}, {"startingtree", start_tree}});
  for (const std::string_view name : {"allchains", "allcomps"}) {
    options.push_back(
        {name, [&, name] {
           if (statement.yes_or_no()) {
             workspace.note(statement.located(fmt::format(
                 "{} has no effect: the diagnostics are of the cold chains, and of all runs together",
                 name)));
           }
         }});
  }
  add_burn_in(options, statement, workspace);
  add_ignored(options, statement, workspace, {"printall", "printmax", "savetrees", "redirect"});
  add_ignored(options, statement, workspace, {"swapadjacent"}, "any two chains may swap");
  return options;
}

std::vector<Choice> stones_options(Statement& statement, Workspace& workspace) {
  std::vector<Choice> options = mcmc_options(statement, workspace);
  options.insert(options.end(), {real("alpha", statement, workspace.stones.alpha, 0.01, 100),
                                 whole("burninss", statement, workspace.stones_burn_in, -1'000'000),
                                 whole("nsteps", statement, workspace.stones.steps, 1, 1'000'000),
                                 toggle("fromprior", statement, workspace.stones.from_prior)});
  return options;
}

std::vector<Choice> sump_options(Statement& statement, Workspace& workspace) {
  SumpOptions& sump = workspace.sump.options;
  std::vector<Choice> options{toggle("hpd", statement, sump.hpd),
                              real("minprob", statement, sump.least_model_probability, 0, 1)};
  add_burn_in(options, statement, workspace);
  add_files(options, statement, workspace.sump.files);
  add_ignored(options, statement, workspace, {"printtofile", "table", "plot", "marglike", "allruns"});
  return options;
}

std::vector<Choice> sumt_options(Statement& statement, Workspace& workspace) {
  SumtOptions& sumt = workspace.sumt.options;
  std::vector<Choice> options{toggle("hpd", statement, sumt.hpd),
                              whole("ntrees", statement, workspace.sumt.files.trees, 1, 100'000),
                              real("minpartfreq", statement, sumt.least_frequency, 0, 1),
                              real("displaygeq", statement, sumt.least_frequency, 0, 1),
                              either("contype", statement, sumt.all_compatible, "halfcompat", "allcompat"),
                              {"conformat",
                               [&] {
                                 workspace.sumt.format =
                                     static_cast<ConsensusFormat>(statement.one_of({"figtree", "simple"}));
                               }},
                              toggle("calctreeprobs", statement, sumt.topologies)};
  add_burn_in(options, statement, workspace);
  add_files(options, statement, workspace.sumt.files);
  add_ignored(options, statement, workspace, {"showtreeprobs", "ordertaxa", "table", "summary", "consensus"});
  add_ignored(options, statement, workspace, {"savebrparams", "minbrparamfreq"},
              "no file of branch samples is written");
  return options;
}

}  // namespace headrace::phylo
