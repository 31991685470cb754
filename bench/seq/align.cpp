// Pairwise alignment of real genomes, under match 1, mismatch 3 and a gap cost of 3 + 2 L.
// GCUPS are billions of cells of the whole matrix a second, from sequences in host memory to the answer.
#include "seq/align.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include "harness/program.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/align/tuning.hpp"
#include "seq/peers.hpp"
#include "seq/tiled_wavefront.hpp"

namespace headrace::bench {
namespace {

constexpr double giga = 1e9;
constexpr double mebibyte = 1 << 20;
constexpr Repetitions three_cold{.timed = 3, .warm_up = false};

struct Pair {
  std::string query;
  std::string target;
  seq::Mode mode = seq::Mode::local;
  double score = 0;

  double gcups(double seconds) const {
    return static_cast<double>(query.size()) * static_cast<double>(target.size()) / seconds / giga;
  }
};

std::string letters_in(const std::filesystem::path& path) {
  return seq::read_sequences(path).records.front().letters;
}

std::filesystem::path g27() {
  return genome_file("H.Pylori/references/G27.fasta.gz");
}
std::filesystem::path sjm180() {
  return genome_file("H.Pylori/references/SJM180.fasta.gz");
}
std::filesystem::path mg1655() {
  return genome_file("E.Coli/references/MG1655-K12.fasta.gz");
}

Pair pylori() {
  return {.query = letters_in(g27()), .target = letters_in(sjm180()), .score = 752082};
}

Pair pylori_200kb() {
  const Pair whole = pylori();
  return {
      .query = whole.query.substr(0, 200'000), .target = whole.target.substr(0, 200'000), .score = 124995};
}

Pair pylori_70kb() {
  return {.query = letters_in(data_file("seq/hp_26695_B.fa.gz")),
          .target = letters_in(data_file("seq/hp_J99_B.fa.gz")),
          .score = 33581};
}

/// DH1 is stored on the other strand, and from another origin.
Pair coli() {
  std::string dh1 = seq::reverse_complement(letters_in(genome_file("E.Coli/references/DH1.fasta.gz")));
  std::ranges::rotate(dh1, dh1.begin() + 759331);
  return {.query = letters_in(mg1655()), .target = dh1, .mode = seq::Mode::global, .score = 4562849};
}

seq::Scoring scoring() {
  return {seq::SubstitutionMatrix::uniform(1, 3, seq::Alphabet::nucleotide), 3, 2};
}

seq::AlignOptions every_cell() {
  return {.scoring = scoring(), .score_only = true, .prune = false};
}

double time_alignment(const Trial& trial, Context& context, const Pair& pair, seq::AlignOptions options,
                      const seq::pairwise::Tuning& tuning = {}, Repetitions repetitions = {}) {
  options.mode = pair.mode;
  return trial.time(
      [&] {
        check_answer("the score",
                     seq::pairwise::align(context, pair.query, pair.target, options, tuning).score,
                     pair.score);
      },
      repetitions);
}

void gpu_score(Trial& trial, Pair (*load)(), double masa_gcups) {
  Context context = trial.gpu();
  const Pair pair = load();
  constexpr double maxima_per_cell = 3;
  trial.report({.name = "every cell",
                .value = pair.gcups(time_alignment(trial, context, pair, every_cell())),
                .unit = "GCUPS",
                .limit = Limit{.value = measure_gpu(context).dpx16_per_second / maxima_per_cell / giga,
                               .name = "three 16-bit DPX results a cell"},
                .peers = {{.name = "MASA-CUDAlign 4.0.2 on an H100", .value = masa_gcups, .quoted = true}}});
  trial.report(
      {.name = "pruned",
       .value = pair.gcups(time_alignment(trial, context, pair, {.scoring = scoring(), .score_only = true})),
       .unit = "GCUPS"});
}

#ifdef HEADRACE_WITH_CUDA
void gpu_tiling(Trial& trial, Pair (*load)()) {
  Context context = trial.gpu();
  const Pair pair = load();
  auto& gpu = dynamic_cast<GpuExecutor&>(context.choose({}));
  Peer baseline;
  for (const int lane_rows : {8, 16}) {
    for (const int columns : {128, 256, 512, 1024}) {
      const auto run = [&] {
        const auto problem = seq::pairwise::make_problem(pair.query, pair.target, scoring(), {});
        check_answer("the baseline's score",
                     static_cast<double>(tiled_wavefront_score(gpu, problem, {lane_rows, columns})),
                     pair.score);
      };
      const double gcups = pair.gcups(trial.time(run, three_cold));
      if (gcups > baseline.value) {
        baseline = {.name = fmt::format("32-bit tiles of {} x {}, a barrier a wave", 32 * lane_rows, columns),
                    .value = gcups};
      }
    }
  }
  constexpr double maxima_per_cell = 3;
  trial.report({.name = "diamond tiles, 32-bit",
                .value = pair.gcups(time_alignment(trial, context, pair, every_cell(), {.wide_lanes = true})),
                .unit = "GCUPS",
                .limit = Limit{.value = measure_gpu(context).dpx32_per_second / maxima_per_cell / giga,
                               .name = "three 32-bit DPX results a cell"},
                .peers = {baseline}});
}
#endif

/// Times the command from compressed files to PAF. Its limit is the command on a trivial pair.
void time_command(Trial& trial, const Context& context, const std::string& query, const std::string& target,
                  const Pair& pair, std::vector<Peer> peers) {
  const auto command = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"seq", "align", query, target, "--match=1", "--mismatch=3", "--gap-open=3",
                      "--gap-extend=2", pair.mode == seq::Mode::local ? "--mode=local" : "--mode=global",
                      "--device=" + to_string(context.options().device)});
    return run_headrace(std::move(arguments));
  };
  std::int64_t memory = 0;
  const double seconds = trial.median([&] {
    const ProgramRun run = command({});
    check_answer("the score is wrong",
                 run.output.find(fmt::format("\tAS:i:{}\t", pair.score)) != std::string::npos);
    memory = std::max(memory, run.peak_memory);
    return run.seconds;
  });
  const auto first_letters = [](const std::string& path) {
    return seq::read_sequences(path).records.front().name + ":1-100";
  };
  const std::vector<std::string> trivial = {"--query-region", first_letters(query), "--target-region",
                                            first_letters(target)};
  trial.report({.name = "whole process",
                .value = seconds,
                .unit = "s",
                .lower_is_better = true,
                .limit = Limit{.value = trial.median([&] { return command(trivial).seconds; }, three_cold),
                               .name = "starting the device and reading the files"},
                .peers = std::move(peers)});
  trial.report({.name = "host memory",
                .value = static_cast<double>(memory) / mebibyte,
                .unit = "MiB",
                .lower_is_better = true});
}

void report_seconds(Trial& trial, double seconds, std::vector<Peer> peers = {}) {
  trial.report({.name = "in memory",
                .value = seconds,
                .unit = "s",
                .lower_is_better = true,
                .peers = std::move(peers)});
}

void gpu_path_pylori(Trial& trial) {
  Context context = trial.gpu();
  const Pair pair = pylori();
  report_seconds(trial, time_alignment(trial, context, pair, {.scoring = scoring()}));
  time_command(trial, context, g27(), sjm180(), pair,
               {{.name = "MASA-CUDAlign 4.0.2 on an H100", .value = 19.9, .quoted = true}});
}

void gpu_path_coli(Trial& trial) {
  Context context = trial.gpu();
  const Pair pair = coli();
  report_seconds(trial, time_alignment(trial, context, pair, {.scoring = scoring()}));

  const ScratchFile dh1("dh1.fa");
  std::ofstream(dh1.path()) << ">DH1\n" << pair.target << '\n';
  time_command(trial, context, mg1655(), dh1.path(), pair, {});
}

void cpu_path_coli(Trial& trial) {
  Context context = trial.cpu(1);
  const Pair pair = coli();
  const double biwfa = trial.time(
      [&] {
        check_answer("BiWFA's score", static_cast<double>(biwfa_global_score(pair.query, pair.target)),
                     pair.score);
      },
      three_cold);
  report_seconds(trial, time_alignment(trial, context, pair, {.scoring = scoring()}, {}, three_cold),
                 {{.name = "BiWFA", .value = biwfa}});
}

void cpu_path_on_all_threads(Trial& trial, Pair (*load)()) {
  Context context = trial.cpu();
  report_seconds(trial, time_alignment(trial, context, load(), {.scoring = scoring()}, {}, three_cold));
}

/// The kernel that is quickest on one run, among those that are right.
Peer best_of_parasail(const Trial& trial, const Pair& pair) {
  PeerKernel best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const PeerKernel& kernel : parasail_kernels(pair.query, pair.target)) {
    std::int64_t score = 0;
    const double seconds = trial.time([&] { score = kernel.score(); }, {.timed = 1, .warm_up = false});
    if (static_cast<double>(score) == pair.score && seconds < best_seconds) {
      best = kernel;
      best_seconds = seconds;
    }
  }
  check_answer("no kernel of parasail is right", best.score != nullptr);
  return {.name = best.name, .value = pair.gcups(trial.time([&] { best.score(); }, three_cold))};
}

void cpu_score(Trial& trial) {
  const int all_threads = trial.cpu().cpu().threads();
  const Pair pair = pylori_70kb();
  Peer peer = best_of_parasail(trial, pair);
  std::vector<int> counts = {1, std::min(2, all_threads), all_threads};
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  for (const int threads : counts) {
    Context context = trial.cpu(threads);
    constexpr double operations_per_cell = 8;
    const double gcups = pair.gcups(time_alignment(trial, context, pair, every_cell(), {}, {.timed = 9}));
    trial.report({.name = threads == 1 ? "1 thread" : fmt::format("{} threads", threads),
                  .value = gcups,
                  .unit = "GCUPS",
                  .limit = Limit{.value = measure_cpu(context).int16_operations_per_second /
                                          operations_per_cell / giga,
                                 .name = "eight 16-bit operations a cell"},
                  .peers = {peer}});
    if (threads == 1) {
      peer = {.name = "1 thread", .value = gcups};
    }
  }
}

}  // namespace

std::vector<Benchmark> align_benchmarks() {
  return {
      {.name = "seq/align/gpu/score/pylori",
       .summary = "The local score of H. pylori G27 and SJM180",
       .run = [](Trial& trial) { gpu_score(trial, pylori, 842); }},
      {.name = "seq/align/gpu/score/200kb",
       .summary = "The local score of their first 200 kb",
       .run = [](Trial& trial) { gpu_score(trial, pylori_200kb, 315); }},
#ifdef HEADRACE_WITH_CUDA
      {.name = "seq/align/gpu/tiling/pylori",
       .summary = "Diamond tiles against a plain tiled wavefront, on H. pylori",
       .run = [](Trial& trial) { gpu_tiling(trial, pylori); }},
      {.name = "seq/align/gpu/tiling/200kb",
       .summary = "The same on the first 200 kb",
       .run = [](Trial& trial) { gpu_tiling(trial, pylori_200kb); }},
#endif
      {.name = "seq/align/gpu/path/pylori",
       .summary = "The full local alignment of H. pylori G27 and SJM180",
       .run = gpu_path_pylori},
      {.name = "seq/align/gpu/path/coli",
       .summary = "The full global alignment of E. coli MG1655 and DH1",
       .run = gpu_path_coli},
      {.name = "seq/align/cpu/score/70kb",
       .summary = "The local score of two 70 kb slices of H. pylori, from every cell",
       .run = cpu_score},
      {.name = "seq/align/cpu/path/coli",
       .summary = "The full global alignment of the E. coli pair, on one thread",
       .run = cpu_path_coli},
      {.name = "seq/align/cpu/threads/coli",
       .summary = "The same on all threads",
       .run = [](Trial& trial) { cpu_path_on_all_threads(trial, coli); }},
      {.name = "seq/align/cpu/threads/pylori",
       .summary = "The full local alignment of the H. pylori pair, on all threads",
       .run = [](Trial& trial) { cpu_path_on_all_threads(trial, pylori); }},
  };
}

}  // namespace headrace::bench
