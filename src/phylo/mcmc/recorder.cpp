#include "phylo/mcmc/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "phylo/formats/newick.hpp"
#include "phylo/model/special_functions.hpp"
#include "phylo/script/naming.hpp"

namespace headrace::phylo {
namespace {

std::string parameter_headings(const Analysis& analysis) {
  std::string line = "Gen\tLnL\tLnPr";
  for (const TreeModel& tree : analysis.trees) {
    line += "\tTL" + tree.label;
  }
  for (const Parameter& parameter : analysis.parameters) {
    for (const Column& column : parameter.prior.is_fixed()
                                    ? std::vector<Column>()
                                    : columns_of(analysis, parameter, default_value(parameter))) {
      line += '\t' + column.heading;
    }
  }
  return line + '\n';
}

std::string tree_headings(const Analysis& analysis, const TreeModel& tree) {
  std::string text =
      fmt::format("[Param: tree{}]\nbegin trees;\n   translate\n", tree.label == "{all}" ? "" : tree.label);
  const std::size_t width = fmt::formatted_size("{}", analysis.taxon_count());
  for (int taxon = 1; taxon <= analysis.taxon_count(); ++taxon) {
    text += fmt::format("      {:>{}} {}{}\n", taxon, width, as_word(analysis.taxa[taxon - 1]),
                        taxon == analysis.taxon_count() ? ';' : ',');
  }
  return text;
}

std::string diagnostic_headings(const Sampler& sampler, std::size_t deviations) {
  const Sampling& sampling = sampler.analysis->sampling;
  std::string text =
      "[   Gen                --  Generation]\n"
      "[   <move>(<parameter>)$acc_run2   --  The move's recent acceptance rate in the cold chain of run "
      "2]\n";
  if (sampling.chains > 1) {
    text +=
        "[   Swap(1<>2)$acc(3)              --  The share of swaps between chains 1 and 2 that run 3 has "
        "accepted]\n";
  }
  if (deviations > 0) {
    text +=
        "[   AvgStdDev(s)                   --  The runs' mean standard deviation of split frequencies]\n";
  }
  text += "Gen";
  for (int run = 1; run <= sampling.runs; ++run) {
    const std::string ending = sampling.runs > 1 ? fmt::format("_run{}", run) : "";
    for (const Move& move : sampler.moves) {
      text += fmt::format("\t{}$acc{}", move.name, ending);
      text += move.step_name.empty() ? "" : fmt::format("\t{}${}{}", move.name, move.step_name, ending);
    }
    for (int colder = 1; colder <= sampling.chains; ++colder) {
      for (int hotter = colder + 1; hotter <= sampling.chains; ++hotter) {
        text += fmt::format("\tSwap({}<>{})$acc{}", colder, hotter,
                            sampling.runs > 1 ? fmt::format("({})", run) : "");
      }
    }
  }
  for (std::size_t topology = 1; topology <= deviations; ++topology) {
    text += fmt::format("\t{}StdDev(s{})", sampling.largest_deviation ? "Max" : "Avg",
                        deviations > 1 ? std::to_string(topology) : "");
  }
  return text + '\n';
}

std::string stone_headings(const Analysis& analysis, const std::string& id) {
  std::string text =
      "[LEGEND: The steps of stepping-stone sampling.]\n" + id +
      "[   Step                --  Its number ]\n"
      "[   Power               --  The likelihood is raised to this ]\n"
      "[   runX                --  Its term of run X's log marginal likelihood, which is their sum ]\n"
      "[   aSplitX             --  The deviation of split frequencies in it for topology X, or -1 ]\n"
      "Step\tPower";
  for (int run = 1; run <= analysis.sampling.runs; ++run) {
    text += fmt::format("\trun{}", run);
  }
  for (std::size_t topology = 0; analysis.sampling.runs > 1 && topology < analysis.topologies.size();
       ++topology) {
    text += fmt::format("\taSplit{}", topology);
  }
  return text + '\n';
}

std::string rate_text(double rate) {
  return rate < 0 ? "\tNA" : fmt::format("\t{:.6f}", rate);
}

}  // namespace

std::vector<std::filesystem::path> growing_paths(const Analysis& analysis,
                                                 const std::filesystem::path& name) {
  const int runs = analysis.sampling.runs;
  const auto trees = static_cast<int>(analysis.trees.size());
  std::vector<std::filesystem::path> paths;
  paths.reserve(runs * (trees + 1) + 2);
  for (int run = 0; run < runs; ++run) {
    paths.push_back(sample_path(name, ".p", run, runs));
  }
  for (int file = 0; file < runs * trees; ++file) {
    paths.push_back(sample_path(name, ".t", file % runs, runs, file / runs, trees));
  }
  if (analysis.sampling.diagnose) {
    paths.emplace_back(name.string() + ".mcmc");
  }
  if (analysis.stones.steps > 0) {
    paths.emplace_back(name.string() + ".ss");
  }
  return paths;
}

Recorder::Recorder(const Sampler& sampler, std::vector<io::GrowingFile> files, const Ledger& ledger,
                   std::int64_t generation)
    : sampler_(&sampler), analysis_(sampler.analysis), files_(std::move(files)), ledger_(ledger) {
  const int runs = analysis_->sampling.runs;
  for (std::size_t topology = 0; runs > 1 && topology < analysis_->topologies.size(); ++topology) {
    watches_.emplace_back(analysis_->taxon_count(), runs);
  }
  for (std::size_t file = 0; file < ledger.file_sizes.size(); ++file) {
    if (files_[file].size() < ledger.file_sizes[file]) {
      throw InputError(fmt::format("{} is missing or shorter than it was at the checkpoint",
                                   files_[file].path().string()));
    }
  }
  if (ledger.file_sizes.empty()) {
    ledger_.stone_samples.resize(runs);
    ledger_.stone_sums.resize(runs);
  } else {
    read_trees_again(generation / analysis_->sampling.sample_every + 1);
  }
  for (std::size_t file = 0; file < files_.size(); ++file) {
    files_[file].cut(ledger.file_sizes.empty() ? 0 : ledger.file_sizes[file]);
  }
  if (ledger.file_sizes.empty()) {
    write_headings(fmt::format("[ID: {:010}]\n", kernel::mix_bits(sampler.seeds.chains + 1) >> 32));
  }
}

std::size_t Recorder::tree_file(int run, int tree) const {
  return static_cast<std::size_t>(tree + 1) * analysis_->sampling.runs + run;
}

void Recorder::write_headings(const std::string& id) {
  const int runs = analysis_->sampling.runs;
  for (int run = 0; run < runs; ++run) {
    files_[run].append(id + parameter_headings(*analysis_));
    for (int tree = 0; tree < std::ssize(analysis_->trees); ++tree) {
      files_[tree_file(run, tree)].append(
          fmt::format("#NEXUS\n{}{}", id, tree_headings(*analysis_, analysis_->trees[tree])));
    }
  }
  if (analysis_->sampling.diagnose) {
    files_[tree_file(0, static_cast<int>(analysis_->trees.size()))].append(
        id + diagnostic_headings(*sampler_, watches_.size()));
  }
  if (analysis_->stones.steps > 0) {
    files_.back().append(stone_headings(*analysis_, id));
  }
}

void Recorder::read_trees_again(std::int64_t samples) {
  for (std::size_t topology = 0; topology < watches_.size(); ++topology) {
    for (int run = 0; run < analysis_->sampling.runs; ++run) {
      const std::size_t file = tree_file(run, analysis_->topologies[topology].trees.front());
      Text text = Text::read(io::Input(files_[file].path()));
      text.content.resize(std::min<std::size_t>(text.content.size(), ledger_.file_sizes[file]));
      Taxa taxa;
      std::int64_t found = 0;
      read_trees(text, taxa, [&](const NamedTree& tree) {
        if (std::ssize(tree.labels) == analysis_->taxon_count() && taxa.size() == analysis_->taxon_count()) {
          watches_[topology].add(run, tree.numbered(taxa));
          ++found;
        }
      });
      if (found != samples) {
        throw InputError(fmt::format("{} has been changed: it had {} trees at the checkpoint, and has {}",
                                     text.name, samples, found));
      }
    }
  }
}

std::string Recorder::number(double value) const {
  const Sampling& sampling = analysis_->sampling;
  return sampling.scientific ? fmt::format("{:.{}e}", value, sampling.digits)
                             : fmt::format("{:.{}f}", value, sampling.digits);
}

void Recorder::add(const std::vector<Sample>& samples) {
  std::vector<std::string> texts(files_.size());
  for (const Sample& sample : samples) {
    std::string& line = texts[sample.run];
    line += fmt::format("{}\t{}\t{}", sample.generation, number(sample.lnl), number(sample.lnpr));
    for (int index = 0; index < std::ssize(analysis_->trees); ++index) {
      const Tree& tree = sample.state.trees[index];
      line += '\t' + number(tree.total_length());
      const Clades clades = tree.clades(analysis_->outgroup, analysis_->sampling.ordered_taxa);
      const std::string newick = to_newick(clades, [&](int which) {
        const Clade& clade = clades[which];
        return which == 0 ? ""
                          : fmt::format("{}:{}", clade.taxon < 0 ? "" : std::to_string(clade.taxon + 1),
                                        number(clade.length));
      });
      texts[tree_file(sample.run, index)] +=
          fmt::format("   tree gen.{} = [&U] {};\n", sample.generation, newick);
      if (const int topology = analysis_->trees[index].topology;
          !watches_.empty() && analysis_->topologies[topology].trees.front() == index) {
        watches_[topology].add(sample.run, clades);
      }
    }
    for (std::size_t index = 0; index < analysis_->parameters.size(); ++index) {
      if (const Parameter& parameter = analysis_->parameters[index]; !parameter.prior.is_fixed()) {
        for (const Column& column : columns_of(*analysis_, parameter, sample.state.values[index])) {
          line += '\t' + (column.whole ? fmt::format("{:.0f}", column.value) : number(column.value));
        }
      }
    }
    line += '\n';
    add_to_stone(sample);
  }
  for (std::size_t file = 0; file < files_.size(); ++file) {
    files_[file].append(texts[file]);
  }
}

std::int64_t Recorder::burn_in_of(std::int64_t samples) const {
  const Sampling& sampling = analysis_->sampling;
  return sampling.relative_burn_in ? BurnIn{sampling.burn_in_fraction}.of(samples) : sampling.burn_in;
}

/// With stepping stones they are of the step in hand.
std::vector<std::optional<double>> Recorder::deviations(std::int64_t generation) {
  const Sampling& sampling = analysis_->sampling;
  const Stones& stones = analysis_->stones;
  const int step = stones.step_of(generation);
  const std::int64_t first =
      step == 0 ? 0 : (stones.burn_in + (step - 1) * stones.length) / sampling.sample_every + 1;
  std::vector<std::optional<double>> all;
  for (SplitWatch& watch : watches_) {
    const std::int64_t burn_in = step == 0 && stones.steps > 0 ? 0 : burn_in_of(watch.samples() - first);
    const std::optional<Deviation> found = watch.deviation_from(first + burn_in, sampling.least_frequency);
    all.push_back(found ? std::optional(sampling.largest_deviation ? found->largest : found->mean)
                        : std::nullopt);
  }
  return all;
}

/// Xie and others (2011): the samples at one power estimate the ratio to the next higher.
void Recorder::add_to_stone(const Sample& sample) {
  const Stones& stones = analysis_->stones;
  const int step = stones.step_of(sample.generation);
  if (step == 0) {
    return;
  }
  ledger_.stone_samples[sample.run].push_back(stones.rise(step) * sample.lnl);
  if (sample.run + 1 < analysis_->sampling.runs || stones.step_of(sample.generation + 1) == step) {
    return;
  }
  std::string line = fmt::format("{:3}\t{:.4f}", step, stones.power(step));
  for (int run = 0; run < analysis_->sampling.runs; ++run) {
    const std::vector<double> logs = std::exchange(ledger_.stone_samples[run], {});
    const double term = log_mean_exp(std::span(logs).subspan(burn_in_of(std::ssize(logs))));
    ledger_.stone_sums[run] += term;
    line += fmt::format("\t{:.6f}", term);
  }
  for (const std::optional<double> deviation : deviations(sample.generation)) {
    line += fmt::format("\t{:.6f}", deviation.value_or(-1));
  }
  files_.back().append(line + '\n');
}

void Recorder::diagnose(std::int64_t generation, const std::vector<ChainRecord>& chains) {
  const Sampling& sampling = analysis_->sampling;
  std::string line = std::to_string(generation);
  for (int run = 0; run < sampling.runs; ++run) {
    std::vector<const Seat*> seats(sampling.chains);
    for (const ChainRecord& chain : std::span(chains).subspan(run * sampling.chains, sampling.chains)) {
      seats[chain.seat.level] = &chain.seat;
    }
    for (std::size_t move = 0; move < sampler_->moves.size(); ++move) {
      const Tuning& tuning = seats.front()->tunings[move];
      line += rate_text(tuning.last_rate);
      line += sampler_->moves[move].step_name.empty() ? "" : '\t' + number(tuning.step);
    }
    for (const Seat* seat : seats) {
      for (int hotter = seat->level + 1; hotter < sampling.chains; ++hotter) {
        const auto tried = static_cast<double>(seat->swaps_tried[hotter]);
        line += rate_text(tried == 0 ? -1 : static_cast<double>(seat->swaps_accepted[hotter]) / tried);
      }
    }
  }
  ledger_.deviation = -1;
  for (const std::optional<double> deviation : deviations(generation)) {
    line += rate_text(deviation.value_or(-1));
    ledger_.deviation = std::max(ledger_.deviation, deviation.value_or(-1));
  }
  files_[tree_file(0, static_cast<int>(analysis_->trees.size()))].append(line + '\n');
}

const Ledger& Recorder::settle() {
  ledger_.file_sizes.clear();
  for (io::GrowingFile& file : files_) {
    file.sync();
    ledger_.file_sizes.push_back(file.size());
  }
  return ledger_;
}

void Recorder::close() {
  for (std::size_t file = tree_file(0, 0); file < tree_file(0, static_cast<int>(analysis_->trees.size()));
       ++file) {
    files_[file].append("end;\n");
  }
}

}  // namespace headrace::phylo
