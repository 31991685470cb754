// One rank against two, under mpirun on this host. The figures are those that the command gives, so they
// leave out the time that MPI takes to start.
#include "seq/ranks.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "harness/program.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/seq/reader.hpp"

namespace headrace::bench {
namespace {

using Words = std::vector<std::string>;

/// Runs one command on any number of ranks, and checks that its result is always the same.
class Scaling {
 public:
  Scaling(const Trial& trial, Words command) : trial_(&trial), command_(std::move(command)) {}

  double gcups(int ranks, const std::string& device_flag, int threads) {
    Words words{"mpirun",
                "--bind-to",
                "none",
                "-n",
                std::to_string(ranks),
                std::filesystem::read_symlink("/proc/self/exe").replace_filename("headrace")};
    words.insert(words.end(), command_.begin(), command_.end());
    words.insert(words.end(), {device_flag, fmt::format("--threads={}", threads), "--json", "--quiet", "-o",
                               result_.path()});
    return trial_->median([&] { return run(words); }, {.timed = 3, .warm_up = false});
  }

 private:
  double run(const Words& words) {
    const std::string json = run_program(words).output;
    std::ifstream file(result_.path());
    const std::string result(std::istreambuf_iterator<char>(file), {});
    if (first_result_.empty()) {
      first_result_ = result;
    }
    check_answer("the ranks' result differs from one rank's", !result.empty() && result == first_result_);
    constexpr std::string_view key = "\"gcups\":";
    return std::stod(json.substr(json.find(key) + key.size()));
  }

  const Trial* trial_;
  Words command_;
  ScratchFile result_{"ranks"};
  std::string first_result_;
};

/// Every cell of the two genomes' first letters.
Words alignment(std::int64_t letters) {
  Words words{"seq", "align", "--no-prune", "--score-only"};
  for (const auto& [name, flag] : {std::pair{"G27", "--query-region"}, {"SJM180", "--target-region"}}) {
    const std::filesystem::path path = genome_file(fmt::format("H.Pylori/references/{}.fasta.gz", name));
    const seq::Record genome = seq::read_sequences(path).records.front();
    words.insert(words.end(),
                 {path, flag, fmt::format("{}:1-{}", genome.name, std::min(letters, genome.length()))});
  }
  return words;
}

Words search() {
  return {"seq", "search", data_file("seq/bench_queries.fa.gz"), protein_file("DB.fasta.gz"),
          "--outfmt=6 qseqid sseqid score"};
}

int threads_per_rank(Trial& trial) {
  // It skips if there are fewer than two. Half of a host's threads often share their cores with the rest.
  trial.cpu(2);
  return std::max(trial.cpu().cpu().threads() / 4, 1);
}

void on_cpus(Trial& trial, int threads, Words command) {
  Scaling scaling(trial, std::move(command));
  const double one = scaling.gcups(1, "--device=cpu", threads);
  trial.report({.name = fmt::format("2 ranks of {} threads", threads),
                .value = scaling.gcups(2, "--device=cpu", threads),
                .unit = "GCUPS",
                .limit = Limit{.value = 2 * one, .name = "twice one such rank"},
                .peers = {{.name = "1 such rank", .value = one},
                          {.name = "1 rank of twice as many",
                           .value = scaling.gcups(1, "--device=cpu", 2 * threads)}}});
}

void cpu_align(Trial& trial) {
  constexpr double letters_for_one_thread = 150'000;
  const int threads = threads_per_rank(trial);
  on_cpus(trial, threads, alignment(std::llround(letters_for_one_thread * std::sqrt(threads))));
}

void gpu_align(Trial& trial) {
  const int threads = std::max(trial.gpu().cpu().threads() / 2, 1);
  const bool two_gpus = survey_gpus().gpus.size() > 1;
  Scaling scaling(trial, alignment(INT64_MAX));
  const double one = scaling.gcups(1, "--device=gpu", threads);
  trial.report({.name = two_gpus ? "2 ranks on 2 GPUs" : "2 ranks on 1 GPU",
                .value = scaling.gcups(2, "--device=gpu", threads),
                .unit = "GCUPS",
                .limit = Limit{.value = two_gpus ? 2 * one : one, .name = "one rank's speed on each GPU"},
                .peers = {{.name = "1 rank", .value = one}}});
}

}  // namespace

std::vector<Benchmark> ranks_benchmarks() {
  return {{.name = "seq/ranks/cpu/align",
           .summary = "One rank against two, on every cell of a long pair",
           .run = cpu_align},
          {.name = "seq/ranks/cpu/search",
           .summary = "The same on a protein search",
           .run = [](Trial& trial) { on_cpus(trial, threads_per_rank(trial), search()); }},
          {.name = "seq/ranks/gpu/align",
           .summary = "The same on the H. pylori pair, on GPUs",
           .run = gpu_align}};
}

}  // namespace headrace::bench
