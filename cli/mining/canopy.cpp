#include "headrace/mining/canopy.hpp"

#include <fmt/format.h>

#include "mining/commands.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

/// Its alias is mgs-canopy's spelling, with underscores.
Flag option(std::string name, std::string value, std::string help, std::string by_default, Setter set) {
  std::string alias = name;
  std::replace(alias.begin() + 2, alias.end(), '-', '_');
  return {.name = std::move(name),
          .alias = std::move(alias),
          .value = std::move(value),
          .help = std::move(help),
          .by_default = std::move(by_default),
          .set = std::move(set)};
}

class CanopyCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Clusters the genes, which are the rows, by how their abundances correlate across the samples. "
            "It prints 'cluster gene', from the largest cluster on. A distance is 1 - |r|, and a gene may be "
            "in several clusters. The flags can also be spelt as mgs-canopy's, such as --max_canopy_dist.",
        .arguments = {TableFlags::argument(file_, "TABLE", Arity::optional)},
        .groups =
            {{.title = "Canopies",
              .flags = {option("--max-canopy-dist", "D", "From a centre to its genes", "0.1",
                               store(options_.max_canopy_distance, parse_number)),
                        option("--max-close-dist", "D", "From a seed to the genes that its walk can reach",
                               "0.4", store(options_.max_close_distance, parse_number)),
                        option("--max-merge-dist", "D", "Canopies this close are merged", "0.05",
                               store(options_.max_merge_distance, parse_number)),
                        option("--min-step-dist", "D", "A shorter step ends a walk", "0.01",
                               store(options_.min_step, parse_number)),
                        option("--max-num-canopy-walks", "N", "The most steps of a walk", "3",
                               store(options_.max_walks, parse_natural)),
                        option("--stop-fraction", "SHARE", "Take no more seeds once this share is clustered",
                               "1", store(options_.stop_fraction, parse_number)),
                        seed_flag(seed_)}},
             {.title = "Filters",
              .flags = {option("--filter-min-obs", "N", "Drop a gene that is above 0 in fewer samples", "3",
                               store(options_.min_samples, parse_natural)),
                        option("--filter-max-dominant-obs", "SHARE",
                               "Drop a gene with more than this in three samples", "0.9",
                               store(options_.max_top_three_share, parse_number)),
                        option("--filter-zero-medians", "N", "Drop a canopy that is above 0 in fewer samples",
                               "3", store(options_.min_profile_samples, parse_natural)),
                        option("--filter-single-point", "SHARE",
                               "Drop a canopy with more than this in one sample", "0.9",
                               store(options_.max_profile_share, parse_number))}},
             {.title = "Results",
              .flags = {{.name = "--profiles",
                         .letter = 'c',
                         .value = "FILE",
                         .help = "Write each cluster's median in each sample",
                         .by_default = "none",
                         .set = store(profiles_)},
                        {.name = "--prefix",
                         .letter = 'p',
                         .value = "TEXT",
                         .help = "Of the clusters' names",
                         .by_default = "CAG",
                         .set = store(prefix_)}}},
             table_flags()},
        .examples = {"headrace mining canopy examples/mining/genes.tsv -o clusters.txt -c profiles.txt"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (file_.empty() == named_file_.empty()) {
      throw UsageError("give one TABLE, by itself or after -i");
    }
    file_ = file_.empty() ? named_file_ : file_;
    io::Output* const output = invocation.open_result({file_});
    io::Output* const profiles = profiles_.empty() ? nullptr : &invocation.open_output(profiles_, {file_});
    table_.options.has_row_names = table_.options.has_row_names.value_or(true);
    const mining::Table table = table_.read(invocation, file_);
    options_.seed = seed_for(invocation, seed_);
    const mining::CanopyResult result = canopy(invocation.begin_compute(), table.matrix(), options_);

    invocation.begin_write();
    invocation.set_device(result.device);
    const std::size_t digits = std::to_string(result.canopies.size()).size();
    std::vector<std::int64_t> sizes;
    sizes.reserve(result.canopies.size());
    std::vector<bool> is_clustered(table.rows);
    for (const mining::Canopy& each : result.canopies) {
      sizes.push_back(std::ssize(each.genes));
      const std::string name = fmt::format("{}{:0{}}", prefix_, sizes.size(), digits);
      for (const std::int32_t gene : each.genes) {
        is_clustered[gene] = true;
        if (output != nullptr) {
          output->write(fmt::format("{}\t{}\n", name, table.name_of(gene)));
        }
      }
      if (profiles != nullptr) {
        profiles->write(fmt::format("{}\t{}\n", name, fmt::join(each.profile, "\t")));
      }
    }
    const auto clustered = std::count(is_clustered.begin(), is_clustered.end(), true);
    std::vector<std::int32_t> dropped;
    std::ranges::set_union(result.rare_genes, result.dominated_genes, std::back_inserter(dropped));
    const std::size_t filtered = dropped.size();
    invocation.note(fmt::format("{} clusters hold {} of {} genes; the filters dropped {}", sizes.size(),
                                clustered, table.rows, filtered));
    invocation.figures().add("clusters", sizes.size());
    invocation.figures().add("genes", clustered);
    invocation.figures().add("filtered", filtered);
    invocation.figures().add("sizes", std::move(sizes));
    return ExitStatus::done;
  }

 private:
  FlagGroup table_flags() {
    FlagGroup group = table_.group();
    std::erase_if(group.flags, [](const Flag& flag) { return flag.name == "--standardize"; });
    std::ranges::find(group.flags, "--row-names", &Flag::name)->by_default = "yes, in text";
    Flag& input = group.flags.emplace_back(
        option("--input-file-path", "FILE", "TABLE, as mgs-canopy takes it", "none", store(named_file_)));
    input.letter = 'i';
    return group;
  }

  std::filesystem::path file_;
  std::filesystem::path named_file_;
  std::filesystem::path profiles_;
  std::string prefix_ = "CAG";
  std::optional<std::uint64_t> seed_;
  TableFlags table_;
  mining::CanopyOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_mining_canopy() {
  return std::make_unique<CanopyCommand>();
}

}  // namespace headrace::cli
