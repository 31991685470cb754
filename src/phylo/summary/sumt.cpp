// From sampled trees to their splits, consensus and topologies.
#include "headrace/phylo/sumt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "phylo/formats/newick.hpp"
#include "phylo/summary/files.hpp"
#include "phylo/summary/splits.hpp"
#include "phylo/summary/statistics.hpp"

namespace headrace::phylo {
namespace {

class TreeSummariser {
 public:
  TreeSummariser(Context& context, const SumtOptions& options) : context_(&context), options_(&options) {}

  Sumt summarise(const std::vector<std::filesystem::path>& files) {
    std::vector<std::int64_t> lengths;
    for (const std::filesystem::path& file : files) {
      read_run(file, static_cast<double>(trees_.size()) / static_cast<double>(files.size()));
      lengths.push_back(std::ssize(trees_.back()));
    }
    const Window window = window_of(files, lengths, options_->burn_in, summary_.notes);
    for (auto& run : trees_) {
      run.resize(window.first + window.count);
      run.erase(run.begin(), run.begin() + window.first);
    }
    summary_.taxa = taxa_.names();
    summary_.runs = static_cast<int>(files.size());
    summary_.burn_in = window.first;
    summary_.samples = window.count;
    summary_.all_compatible = options_->all_compatible;
    count_splits();
    list_splits(choose_consensus());
    if (options_->topologies) {
      count_topologies();
    }
    return std::move(summary_);
  }

 private:
  void take_taxa(const NamedTree& first, const Taxa& translated) {
    sampled_ = translated;
    for (std::size_t label = 0; translated.size() == 0 && label < first.labels.size(); ++label) {
      sampled_.add(first.labels[label]);
    }
    numbers_.resize(sampled_.size());
    for (const std::string& name : options_->deleted) {
      if (const std::optional<int> taxon = sampled_.find(name)) {
        numbers_[*taxon] = -1;
      } else {
        summary_.notes.push_back(fmt::format("{} is to be deleted, but is not in the trees{}",
                                             io::quote(name), sampled_.guess(name)));
      }
    }
    for (int taxon = 0; taxon < sampled_.size(); ++taxon) {
      if (numbers_[taxon] == 0) {
        numbers_[taxon] = taxa_.size();
        taxa_.add(sampled_.names()[taxon]);
      }
    }
    if (taxa_.size() < 3 || taxa_.size() > most_taxa) {
      throw InputError(fmt::format("{}a tree must have from 3 to {} taxa", first.place, most_taxa));
    }
    const std::string& name = options_->outgroup.empty() ? first.labels.back() : options_->outgroup;
    const std::optional<int> outgroup = taxa_.find(name);
    if (!outgroup && !options_->outgroup.empty()) {
      throw InputError(
          fmt::format("the outgroup {} is not among the taxa{}", io::quote(name), taxa_.guess(name)));
    }
    outgroup_ = outgroup.value_or(0);
    table_.emplace(taxa_.size(), outgroup_);
  }

  void read_run(const std::filesystem::path& file, double fraction) {
    const Text text = read_samples(file, context_->options().cancellation, summary_.notes);
    take_id(text, summary_.id, summary_.notes);
    trees_.emplace_back();
    Taxa translated;
    read_trees(text, translated, [&](const NamedTree& tree) {
      context_->checkpoint("reading trees", fraction);
      if (!table_) {
        take_taxa(tree, translated);
      }
      Clades clades = tree.numbered(sampled_);
      for (Clade& clade : clades) {
        clade.taxon = clade.taxon < 0 ? -1 : numbers_[clade.taxon];
      }
      if (std::ssize(tree.labels) != sampled_.size()) {
        throw InputError(
            fmt::format("{}the tree has {} of the {} taxa", tree.place, tree.labels.size(), sampled_.size()));
      }
      has_lengths_ = has_lengths_ && tree.has_lengths();
      trees_.back().push_back(table_->branches_of(clades));
    });
  }

  void count_splits() {
    counts_.assign(trees_.size(), std::vector<std::int64_t>(table_->size()));
    totals_.resize(table_->size());
    for (std::size_t run = 0; run < trees_.size(); ++run) {
      for (const std::vector<SplitBranch>& tree : trees_[run]) {
        for (const SplitBranch& branch : tree) {
          ++counts_[run][branch.split];
          ++totals_[branch.split];
        }
      }
    }
    by_frequency_.resize(table_->size());
    std::iota(by_frequency_.begin(), by_frequency_.end(), 0);
    std::ranges::stable_sort(by_frequency_, std::greater(), [&](int split) { return totals_[split]; });
    std::erase_if(by_frequency_, [&](int split) { return totals_[split] == 0; });
    if (const auto deviation =
            split_deviation(counts_, summary_.samples, taxa_.size(), options_->least_frequency)) {
      summary_.mean_deviation = deviation->mean;
      summary_.largest_deviation = deviation->largest;
    }
  }

  std::vector<Split> splits_numbered(const std::vector<int>& numbers) const {
    std::vector<Split> splits(numbers.size());
    std::ranges::transform(numbers, splits.begin(), [&](int number) { return (*table_)[number]; });
    return splits;
  }

  std::vector<int> choose_consensus() const {
    std::vector<int> chosen;
    for (const int split : by_frequency_) {
      if (std::ssize(chosen) == taxa_.size() - 3 ||
          (!options_->all_compatible && 2 * totals_[split] < summary_.runs * summary_.samples)) {
        break;
      }
      if (split >= taxa_.size() &&
          std::ranges::all_of(chosen, [&](int other) { return (*table_)[split].fits((*table_)[other]); })) {
        chosen.push_back(split);
      }
    }
    return chosen;
  }

  void list_splits(const std::vector<int>& consensus) {
    const auto samples = static_cast<double>(summary_.samples);
    std::vector<int> places(table_->size(), -1);
    for (const int split : by_frequency_) {
      SplitSummary listed{.taxa = std::string(taxa_.size(), '.'),
                          .count = totals_[split],
                          .probability = static_cast<double>(totals_[split]) / (samples * summary_.runs)};
      for (const std::vector<std::int64_t>& counts : counts_) {
        listed.probabilities.push_back(static_cast<double>(counts[split]) / samples);
      }
      if (std::ranges::max(listed.probabilities) >= options_->least_frequency ||
          std::ranges::count(consensus, split) > 0) {
        for (int taxon = 0; taxon < taxa_.size(); ++taxon) {
          listed.taxa[taxon] = (*table_)[split].has(taxon) ? '*' : '.';
        }
        places[split] = static_cast<int>(summary_.splits.size());
        summary_.splits.push_back(std::move(listed));
      }
    }
    if (has_lengths_) {
      add_lengths(places);
    }
    std::vector<int> sources;
    for (std::size_t index = 0;
         const Clade& clade : nest(splits_numbered(consensus), taxa_.size(), &sources)) {
      const int source = sources[index++];
      summary_.consensus.push_back(
          {clade.parent, clade.taxon, source < 0 ? clade.taxon : places[consensus[source]]});
    }
  }

  void add_lengths(const std::vector<int>& places) {
    std::vector lengths(summary_.splits.size(), std::vector<std::vector<double>>(trees_.size()));
    for (std::size_t run = 0; run < trees_.size(); ++run) {
      for (const std::vector<SplitBranch>& tree : trees_[run]) {
        for (const SplitBranch& branch : tree) {
          if (places[branch.split] >= 0) {
            lengths[places[branch.split]][run].push_back(branch.length);
          }
        }
      }
    }
    for (std::size_t split = 0; split < lengths.size(); ++split) {
      summary_.splits[split].length =
          distribution_of({lengths[split].begin(), lengths[split].end()}, options_->hpd);
    }
  }

  void count_topologies() {
    std::map<std::vector<int>, std::int64_t> counts;
    for (const auto& run : trees_) {
      for (const std::vector<SplitBranch>& tree : run) {
        std::vector<int> inner(tree.size() - taxa_.size());
        std::transform(tree.begin() + taxa_.size(), tree.end(), inner.begin(),
                       [](const SplitBranch& branch) { return branch.split; });
        ++counts[inner];
      }
    }
    for (const auto& [inner, count] : counts) {
      context_->checkpoint("counting topologies", static_cast<double>(summary_.topologies.size()) /
                                                      static_cast<double>(counts.size()));
      const Clades clades = nest(splits_numbered(inner), taxa_.size());
      summary_.topologies.push_back(
          {to_newick(clades,
                     [&](int clade) {
                       return clades[clade].taxon < 0 ? "" : std::to_string(clades[clade].taxon + 1);
                     }),
           static_cast<double>(count) / static_cast<double>(summary_.runs * summary_.samples)});
    }
    std::ranges::stable_sort(summary_.topologies, std::greater(), &TopologySummary::probability);
  }

  Context* context_;
  const SumtOptions* options_;
  Sumt summary_;
  Taxa sampled_;
  Taxa taxa_;                 ///< Without those that are deleted.
  std::vector<int> numbers_;  ///< Of the former among the latter, or -1.
  int outgroup_ = 0;
  std::optional<SplitTable> table_;
  std::vector<std::vector<std::vector<SplitBranch>>> trees_;  ///< By run and sample.
  bool has_lengths_ = true;
  std::vector<std::vector<std::int64_t>> counts_;  ///< By run and split.
  std::vector<std::int64_t> totals_;
  std::vector<int> by_frequency_;
};

}  // namespace

Sumt sumt(Context& context, const std::vector<std::filesystem::path>& files, const SumtOptions& options) {
  if (std::isnan(options.least_frequency) || options.least_frequency < 0 || options.least_frequency > 1) {
    throw InputError("the least frequency of a split must be from 0 to 1");
  }
  return TreeSummariser(context, options).summarise(files);
}

}  // namespace headrace::phylo
