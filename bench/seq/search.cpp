// The 20 usual queries of GPU protein search, against the 20,000 proteins of Debian's mmseqs2-examples, under
// BLOSUM62 with a gap cost of 11 + L.
#include "seq/search.hpp"

#include <fmt/core.h>
#include <parasail.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "harness/program.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/search/scorer.hpp"

namespace headrace::bench {
namespace {

constexpr double giga = 1e9;
constexpr int top = 25;
constexpr int copies = 22;
constexpr Repetitions once{.timed = 1, .warm_up = false};

std::vector<std::string_view> letters_of(const std::vector<seq::Record>& records) {
  std::vector<std::string_view> letters(records.size());
  std::ranges::transform(records, letters.begin(),
                         [](const seq::Record& record) { return std::string_view(record.letters); });
  return letters;
}

double total_length(const std::vector<seq::Record>& records) {
  double total = 0;
  for (const seq::Record& record : records) {
    total += static_cast<double>(record.length());
  }
  return total;
}

/// For each query, a score for each target.
using Scores = std::vector<std::vector<std::int64_t>>;

struct Workload {
  std::filesystem::path query_file = data_file("seq/bench_queries.fa.gz");
  std::vector<seq::Record> queries = seq::read_sequences(query_file).records;
  std::vector<seq::Record> targets = seq::read_sequences(protein_file("DB.fasta.gz")).records;

  double gcups(double seconds, int times = 1) const {
    return total_length(queries) * total_length(targets) * times / seconds / giga;
  }
};

void write_fasta(const std::vector<seq::Record>& records, int times, const std::filesystem::path& path) {
  constexpr std::size_t line_letters = 60;
  std::string text;
  for (const seq::Record& record : records) {
    text += fmt::format(">{} {}\n", record.name, record.description);
    for (std::size_t start = 0; start < record.letters.size(); start += line_letters) {
      text += record.letters.substr(start, line_letters) + '\n';
    }
  }
  std::ofstream file(path);
  for (int time = 0; time < times; ++time) {
    file << text;
  }
}

/// With a profile for each query and 8-bit lanes first, as parasail's own database search runs.
Scores parasail_scores(CpuExecutor& cpu, const Workload& work, const char* function) {
  const parasail_pfunction_info_t* const kernel = parasail_lookup_pfunction_info(function);
  Scores scores;
  for (const seq::Record& query : work.queries) {
    const std::unique_ptr<parasail_profile_t, decltype(&parasail_profile_free)> profile(
        kernel->creator(query.letters.data(), narrow<int>(query.length()),
                        parasail_matrix_lookup("blosum62")),
        parasail_profile_free);
    std::vector<std::int64_t>& row = scores.emplace_back(work.targets.size());
    cpu.parallel_for(std::ssize(row), 8, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        const seq::Record& target = work.targets[index];
        parasail_result_t* const result =
            kernel->pointer(profile.get(), target.letters.data(), narrow<int>(target.length()), 12, 1);
        row[index] = parasail_result_get_score(result);
        parasail_result_free(result);
      }
    });
  }
  return scores;
}

constexpr const char* parasail_striped = "sw_striped_profile_sat";

/// They are computed once, since several benchmarks check against them.
const Scores& reference_scores(const Workload& work) {
  static const Scores scores = [&] {
    Context context;
    return parasail_scores(context.cpu(), work, parasail_striped);
  }();
  return scores;
}

/// Each query's best scores in a database of that many copies.
Scores best_scores(Scores scores, int times) {
  for (std::vector<std::int64_t>& row : scores) {
    std::ranges::sort(row, std::ranges::greater());
    std::vector<std::int64_t> best(top);
    for (int rank = 0; rank < top; ++rank) {
      best[rank] = row[rank / times];
    }
    row = best;
  }
  return scores;
}

ProgramRun run_search(const Workload& work, const ScratchFile& database, int times, const std::string& device,
                      int threads) {
  ProgramRun run =
      run_headrace({"seq", "search", work.query_file, database.path(), "--device", device, "--threads",
                    std::to_string(threads), "--evalue", "1e30", "--outfmt", "6 score cigar"});
  Scores printed(work.queries.size(), std::vector<std::int64_t>(top));
  std::istringstream lines(run.output);
  std::string cigar;
  for (std::vector<std::int64_t>& row : printed) {
    for (std::int64_t& score : row) {
      lines >> score >> cigar;
    }
  }
  check_answer("the best scores", printed == best_scores(reference_scores(work), times));
  return run;
}

void gpu_resident(Trial& trial) {
  Context context = trial.gpu();
  const Workload work;
  std::vector<std::int64_t> bars;
  std::int64_t expected_sum = 0;
  for (const std::vector<std::int64_t>& row : reference_scores(work)) {
    bars.push_back(best_scores({row}, 1).front().back());
    for (const std::int64_t score : row) {
      expected_sum += score >= bars.back() ? copies * score : 0;
    }
  }
  std::vector<std::string_view> targets;
  for (const std::string_view target : letters_of(work.targets)) {
    targets.insert(targets.end(), copies, target);
  }
  std::ranges::stable_sort(targets, std::ranges::greater(), &std::string_view::size);

  const seq::scan::QuerySet queries(letters_of(work.queries),
                                    seq::Scoring::default_for(seq::Alphabet::protein));
  const std::unique_ptr<seq::scan::Scorer> scorer = queries.make_scorer(context);
  scorer->load(targets);
  const auto score = [&] {
    std::int64_t sum = 0;
    for (const seq::scan::PairScore& pair : scorer->score(0, bars)) {
      sum += pair.score;
    }
    check_answer("the sum of the best scores", static_cast<double>(sum), static_cast<double>(expected_sum));
  };
  constexpr double maxima_per_cell = 3.5;
  trial.report({.name = "resident",
                .value = work.gcups(trial.time(score, {.timed = 3}), copies),
                .unit = "GCUPS",
                .limit = Limit{.value = measure_gpu(context).dpx16_per_second / maxima_per_cell / giga,
                               .name = "3.5 16-bit DPX results a cell"},
                .peers = {{.name = "CUDASW++4 with DPX on an H100", .value = 4100, .quoted = true}}});
}

void gpu_process(Trial& trial) {
  const int threads = trial.gpu().cpu().threads();
  const Workload work;
  const ScratchFile database("proteins.fa");
  write_fasta(work.targets, copies, database.path());
  const auto [alone, shared] = trial.medians_in_turn([&](int which) {
    return run_search(work, database, copies, which == 0 ? "gpu" : "gpu+cpu", threads).seconds;
  });
  trial.report({.name = "gpu", .value = alone, .unit = "s", .lower_is_better = true});
  trial.report({.name = "gpu+cpu",
                .value = shared,
                .unit = "s",
                .lower_is_better = true,
                .peers = {{.name = "gpu", .value = alone}}});
}

std::vector<Peer> cpu_peers(const Trial& trial, CpuExecutor& cpu, const Workload& work,
                            const ScratchFile& database) {
  std::vector<Peer> peers;
  for (const char* const function : {parasail_striped, "sw_scan_profile_sat"}) {
    const auto run = [&] {
      check_answer("parasail's scores", parasail_scores(cpu, work, function) == reference_scores(work));
    };
    peers.push_back({.name = fmt::format("parasail {}, scores in memory", function),
                     .value = work.gcups(trial.time(run, once))});
  }
  const ScratchFile queries("queries.fa");
  write_fasta(work.queries, 1, queries.path());
  const auto ssearch = [&] {
    return run_program({"ssearch36", "-q", "-p", "-s", "BL62", "-f", "-11", "-g", "-1", "-b", "=25", "-d",
                        "25", "-m", "8", "-T", std::to_string(cpu.threads()), queries.path(),
                        database.path()})
        .seconds;
  };
  peers.push_back({.name = "ssearch36", .value = work.gcups(trial.median(ssearch, once))});
  return peers;
}

void cpu_process(Trial& trial) {
  Context context = trial.cpu();
  const Workload work;
  const ScratchFile database("proteins.fa");
  write_fasta(work.targets, 1, database.path());
  const double seconds =
      trial.median([&] { return run_search(work, database, 1, "cpu", context.cpu().threads()).seconds; });
  trial.report({.name = "whole process",
                .value = work.gcups(seconds),
                .unit = "GCUPS",
                .peers = cpu_peers(trial, context.cpu(), work, database)});
}

void memory(Trial& trial) {
  constexpr double mebibyte = 1 << 20;
  const int threads = trial.cpu().cpu().threads();
  const Workload work;
  const ScratchFile query("query.fa");
  const ScratchFile database("proteins.fa");
  write_fasta({work.queries.front()}, 1, query.path());
  for (const int times : {10, 100}) {
    write_fasta(work.targets, times, database.path());
    const ProgramRun run =
        run_headrace({"seq", "search", query.path(), database.path(), "--device", "cpu", "--threads",
                      std::to_string(threads), "--top", "1", "--evalue", "1e30", "--outfmt", "6 score"});
    check_answer("the best score", std::stod(run.output),
                 static_cast<double>(std::ranges::max(reference_scores(work).front())));
    trial.report({.name = fmt::format("{} copies", times),
                  .value = static_cast<double>(run.peak_memory) / mebibyte,
                  .unit = "MiB",
                  .lower_is_better = true});
    trial.report({.name = fmt::format("{} copies, time", times),
                  .value = run.seconds,
                  .unit = "s",
                  .lower_is_better = true});
  }
}

}  // namespace

std::vector<Benchmark> search_benchmarks() {
  return {
      {.name = "seq/search/gpu/resident",
       .summary = "20 queries against 199 million residues on the GPU",
       .run = gpu_resident},
      {.name = "seq/search/gpu/process",
       .summary = "The same from a file, with alignments, and with the CPU's help",
       .run = gpu_process},
      {.name = "seq/search/cpu/process",
       .summary = "The same queries against 9 million residues, from a file",
       .run = cpu_process},
      {.name = "seq/search/cpu/memory", .summary = "One query, as the database grows tenfold", .run = memory},
  };
}

}  // namespace headrace::bench
