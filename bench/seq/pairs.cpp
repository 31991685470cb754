// Batches of pairs with CIGARs, from letters in host memory to alignments in host memory.
#include "seq/pairs.hpp"

#include <fmt/core.h>
#include <parasail.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>

#include "headrace/core/stopwatch.hpp"
#include "headrace/seq/align_pairs.hpp"

namespace headrace::bench {
namespace {

constexpr double mega = 1e6;
constexpr std::string_view bases = "ACGT";
constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

struct Workload {
  std::string_view name;
  std::string_view summary;
  std::int64_t pairs = 0;
  int shortest = 0;
  int longest = 0;
  /// The chance of an edit at each letter. A fifth of them are gaps of 1 to 3 letters. 1 means unrelated.
  double edits = 0;
  seq::Mode mode = seq::Mode::local;
  std::string_view letters = bases;

  seq::Alphabet alphabet() const {
    return letters == bases ? seq::Alphabet::nucleotide : seq::Alphabet::protein;
  }
};

constexpr Workload workloads[] = {
    {"local", "10M pairs of 150 bp with 4% edits, local", 10'000'000, 150, 150, 0.04},
    {"global", "The same, global", 10'000'000, 150, 150, 0.04, seq::Mode::global},
    {"unrelated", "10M unrelated pairs of 150 bp, local", 10'000'000, 150, 150, 1},
    {"1kb", "200,000 pairs of 1 kb with 8% edits, local", 200'000, 1000, 1000, 0.08},
    {"5kb", "10,000 pairs of 5 kb with 8% edits, local", 10'000, 5000, 5000, 0.08},
    {"protein", "1M pairs of 100 to 600 amino acids with 40% edits, local", 1'000'000, 100, 600, 0.4,
     seq::Mode::local, amino_acids}};

/// Every pair has letters of its own, so that nothing stays in a cache.
class RandomPairs {
 public:
  RandomPairs(CpuExecutor& cpu, const Workload& workload)
      : workload_(workload), letters_(2 * workload.pairs * workload.longest, '\0'), pairs_(workload.pairs) {
    constexpr std::int64_t block = 1000;
    cpu.parallel_for(workload.pairs / block, 1, [this](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin * block; index < end * block; index += block) {
        std::mt19937_64 random(index);
        for (std::int64_t pair = index; pair < index + block; ++pair) {
          make_pair(pair, random);
        }
      }
    });
  }

  std::span<const seq::SequencePair> all() const { return pairs_; }

 private:
  void make_pair(std::int64_t index, std::mt19937_64& random) {
    const auto below = [&random](std::size_t limit) {
      return static_cast<int>((random() >> 32) * limit >> 32);
    };
    const auto any_letter = [&] { return workload_.letters[below(workload_.letters.size())]; };
    const int length = workload_.shortest + below(workload_.longest - workload_.shortest + 1);
    char* const target = letters_.data() + index * workload_.longest;
    char* const query = target + letters_.size() / 2;
    std::generate_n(target, length, any_letter);
    int from = workload_.edits < 1 ? 0 : length;
    for (int to = 0; to < length;) {
      const double chance = below(1'000'000) / mega / workload_.edits;
      if (from >= length) {
        query[to++] = any_letter();
      } else if (chance >= 1) {
        query[to++] = target[from++];
      } else if (chance >= 0.2) {
        const std::size_t other =
            workload_.letters.find(target[from++]) + 1 + below(workload_.letters.size() - 1);
        query[to++] = workload_.letters[other % workload_.letters.size()];
      } else if (chance >= 0.1) {
        from += 1 + below(3);
      } else {
        const int inserted = std::min(1 + below(3), length - to);
        std::generate_n(query + to, inserted, any_letter);
        to += inserted;
      }
    }
    pairs_[index] = {.query = {query, query + length}, .target = {target, target + length}};
  }

  const Workload& workload_;
  std::string letters_;
  std::vector<seq::SequencePair> pairs_;
};

/// parasail's trace kernels, and then its CIGAR, on all threads.
class Parasail {
 public:
  Parasail(CpuExecutor& cpu, const Workload& workload)
      : cpu_(cpu),
        mode_(workload.mode == seq::Mode::local ? "sw" : "nw"),
        scoring_(seq::Scoring::default_for(workload.alphabet())),
        matrix_(workload.letters == bases ? parasail_matrix_create("ACGT", 2, -3)
                                          : parasail_matrix_copy(parasail_matrix_lookup("blosum62")),
                parasail_matrix_free) {}

  /// The fastest kernel that gives the expected scores, which it finds on a part of the sample.
  Peer best(std::span<const seq::SequencePair> sample, std::span<const double> expected) const {
    std::string fastest;
    double fastest_rate = 0;
    for (const char* const kernel : {"striped_8", "striped_16", "scan_8", "scan_16", "diag_8", "diag_16"}) {
      const std::string name = fmt::format("{}_trace_{}", mode_, kernel);
      if (const double part = rate(name, sample.first(sample.size() / 8), expected); part > fastest_rate) {
        fastest = name;
        fastest_rate = part;
      }
    }
    const double whole = median(
        {rate(fastest, sample, expected), rate(fastest, sample, expected), rate(fastest, sample, expected)});
    check_answer("parasail's scores", whole > 0);
    return {.name = fmt::format("parasail {}, {} threads", fastest, cpu_.threads()), .value = whole / mega};
  }

 private:
  /// Pairs a second, or 0 if a score is wrong, as it is when narrow lanes overflow.
  double rate(const std::string& name, std::span<const seq::SequencePair> pairs,
              std::span<const double> expected) const {
    parasail_function_t* const kernel = parasail_lookup_function(name.c_str());
    std::vector<double> scores(pairs.size());
    const Stopwatch stopwatch;
    cpu_.parallel_for(std::ssize(pairs), 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        scores[index] = align(kernel, pairs[index]);
      }
    });
    const double seconds = stopwatch.seconds();
    return std::ranges::equal(scores, expected.first(pairs.size()))
               ? static_cast<double>(pairs.size()) / seconds
               : 0;
  }

  int align(parasail_function_t* kernel, const seq::SequencePair& pair) const {
    const auto rows = static_cast<int>(pair.query.size());
    const auto columns = static_cast<int>(pair.target.size());
    const char* const query = pair.query.data();
    const char* const target = pair.target.data();
    const std::unique_ptr<parasail_result_t, decltype(&parasail_result_free)> result(
        kernel(query, rows, target, columns, scoring_.gap_open + scoring_.gap_extend, scoring_.gap_extend,
               matrix_.get()),
        parasail_result_free);
    if (!result || parasail_result_is_saturated(result.get()) != 0) {
      return INT32_MIN;
    }
    parasail_cigar_free(parasail_result_get_cigar(result.get(), query, rows, target, columns, matrix_.get()));
    return parasail_result_get_score(result.get());
  }

  CpuExecutor& cpu_;
  std::string_view mode_;
  seq::Scoring scoring_;
  std::unique_ptr<parasail_matrix_t, decltype(&parasail_matrix_free)> matrix_;
};

bool same(const seq::Alignment& one, const seq::Alignment& other) {
  return one.score == other.score && one.query_begin == other.query_begin &&
         one.query_end == other.query_end && one.target_begin == other.target_begin &&
         one.target_end == other.target_end && one.cigar == other.cigar;
}

/// Checks some alignments from all over against `align`, and returns every score.
std::vector<double> checked_scores(Context context, std::span<const seq::SequencePair> pairs,
                                   const seq::AlignOptions& options) {
  Context alone({.device = Device::cpu(), .threads = 1});
  const std::int64_t spacing = std::ssize(pairs) / 100 + 1;
  std::vector<double> scores(pairs.size());
  align_pairs(context, pairs, options, [&](std::int64_t first, const seq::AlignmentBatch& batch) {
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      scores[first + index] = batch.score(index);
      if (const seq::SequencePair& pair = pairs[first + index]; (first + index) % spacing == 0) {
        check_answer("an alignment", same(batch[index], align(alone, pair.query, pair.target, options)));
      }
    }
  });
  return scores;
}

double mega_pairs_a_second(Context& context, std::span<const seq::SequencePair> pairs,
                           const seq::AlignOptions& options, std::span<const double> scores) {
  const Stopwatch stopwatch;
  std::int64_t right = 0;
  align_pairs(context, pairs, options, [&](std::int64_t first, const seq::AlignmentBatch& batch) {
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      right += batch.score(index) == scores[first + index] ? 1 : 0;
    }
  });
  check_answer("the number of right scores", right, std::ssize(pairs));
  return static_cast<double>(pairs.size()) / stopwatch.seconds() / mega;
}

/// The host must at least read every letter.
Limit copy_limit(CpuExecutor& cpu, Trial& trial, std::span<const seq::SequencePair> pairs) {
  constexpr std::int64_t block = 1000;
  const double seconds = trial.time([&] {
    cpu.parallel_for(std::ssize(pairs), block, [&](std::int64_t begin, std::int64_t end) {
      std::string copy;
      for (const seq::SequencePair& pair : pairs.subspan(begin, end - begin)) {
        copy.assign(pair.query).append(pair.target);
      }
    });
  });
  return {.value = static_cast<double>(pairs.size()) / seconds / mega,
          .name = "all threads copying the letters"};
}

void measure(Trial& trial, Context context, Workload workload) {
  const bool on_gpu = context.options().device.needs_gpu();
  CpuExecutor& cpu = context.cpu();
  if (!on_gpu) {
    workload.pairs /= 5;
  }
  const RandomPairs letters(cpu, workload);
  const std::span<const seq::SequencePair> pairs = letters.all();
  const seq::AlignOptions options{.mode = workload.mode,
                                  .scoring = seq::Scoring::default_for(workload.alphabet())};
  // Only one context at a time may hold the GPU's memory, or the next would have less to work with.
  const auto fresh = [&](Device device) { return Context({.device = device, .threads = cpu.threads()}); };
  const Device device = context.options().device;
  const std::vector<double> scores = checked_scores(fresh(device), pairs, options);
  // A fifth of a second of the peer's time.
  const std::size_t sample = 200'000'000LL * cpu.threads() / (workload.longest * workload.longest);
  const Peer peer = Parasail(cpu, workload).best(pairs.first(std::min(sample, pairs.size())), scores);
  const auto rate_on = [&](Context& where) { return mega_pairs_a_second(where, pairs, options, scores); };
  Figure figure{
      .name = "host to host", .unit = "M pairs/s", .limit = copy_limit(cpu, trial, pairs), .peers = {peer}};
  if (!on_gpu) {
    figure.value = trial.median([&] { return rate_on(context); });
    trial.report(figure);
    return;
  }
  const auto [alone, shared] = trial.medians_in_turn(
      [&](int which) {
        Context warm = fresh(which == 0 ? device : Device::gpu_and_cpu());
        return trial.median([&] { return rate_on(warm); }, {.timed = 3});
      },
      {.timed = 3, .warm_up = false});
  figure.value = alone;
  trial.report(figure);
  trial.report({.name = "with gpu+cpu",
                .value = shared,
                .unit = figure.unit,
                .peers = {{.name = "gpu", .value = alone}}});
}

}  // namespace

std::vector<Benchmark> pairs_benchmarks() {
  std::vector<Benchmark> benchmarks;
  for (const Workload& workload : workloads) {
    benchmarks.push_back({.name = fmt::format("seq/pairs/gpu/{}", workload.name),
                          .summary = std::string(workload.summary),
                          .run = [&workload](Trial& trial) { measure(trial, trial.gpu(), workload); }});
  }
  for (const Workload& workload : workloads) {
    benchmarks.push_back({.name = fmt::format("seq/pairs/cpu/{}", workload.name),
                          .summary = "A fifth as many, on all threads",
                          .run = [&workload](Trial& trial) { measure(trial, trial.cpu(), workload); }});
  }
  return benchmarks;
}

}  // namespace headrace::bench
