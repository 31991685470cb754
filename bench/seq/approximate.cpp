// Rates are billions of patterns times bases a second, on one strand. They include collecting and sorting the
// hits.
#include "seq/approximate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <fstream>
#include <memory>
#include <string_view>

#include "harness/program.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/integers.hpp"
#include "seq/approximate_workload.hpp"

namespace headrace::bench {
namespace {

using seq::match::ApproximateMethod;
using seq::match::Metric;
using seq::match::Occurrence;

constexpr double giga = 1e9;
constexpr std::int64_t gigabase = 1'000'000'000;
constexpr PatternShape guides{.patterns = 100, .length = 23, .errors = 3};
constexpr std::string_view unit = "G/s";

const ApproximateWorkload& guides_in_a_gigabase() {
  static const ApproximateWorkload work(guides, gigabase);
  return work;
}

struct Scan {
  double rate = 0;
  std::vector<Occurrence> found;
};

/// A GPU scans the first bases in one call. The CPU's threads take pieces of them in turn.
Scan time_scan(const Trial& trial, Context& context, const ApproximateWorkload& work,
               ApproximateMethod method, std::int64_t bases) {
  const auto engine = make_approximate_engine(work.patterns, seq::match::LetterRule::nucleotide,
                                              work.shape.metric, work.shape.errors, method);
  const Device device = context.choose({}).device();
  std::vector<std::unique_ptr<seq::match::Scanner>> scanners;
  for (Context& worker : context.workers(device, device.needs_gpu() ? 1 : context.cpu().threads())) {
    scanners.push_back(engine->make_scanner(worker));
    scanners.back()->load(std::string_view(work.text).substr(0, bases));
  }
  const std::int64_t piece = device.needs_gpu() ? bases : 1 << 20;
  std::vector<std::vector<Occurrence>> pieces(ceil_div(bases, piece));
  const double seconds = trial.time(
      [&] {
        std::atomic<std::int64_t> next = 0;
        context.cpu().parallel_for(std::ssize(scanners), 1, [&](std::int64_t scanner, std::int64_t /*end*/) {
          for (std::int64_t index = next++; index < std::ssize(pieces); index = next++) {
            scanners[scanner]->scan(index * piece, std::min((index + 1) * piece, bases), gigabase,
                                    pieces[index]);
          }
        });
      },
      {.timed = device.needs_gpu() ? 5 : 3});
  Scan scan{.rate = work.rate(bases, seconds)};
  for (const std::vector<Occurrence>& found : pieces) {
    scan.found.insert(scan.found.end(), found.begin(), found.end());
  }
  work.check(scan.found, bases);
  return scan;
}

/// The method that is chosen, and then Myers' algorithm alone.
std::array<Scan, 2> time_both_methods(const Trial& trial, Context& context, const ApproximateWorkload& work,
                                      std::int64_t bases) {
  std::array scans{time_scan(trial, context, work, ApproximateMethod::fastest, bases),
                   time_scan(trial, context, work, ApproximateMethod::myers, bases)};
  check_answer("the two methods differ", scans[0].found == scans[1].found);
  return scans;
}

void report_chosen(Trial& trial, const Scan& scan, double bytes_per_second, const std::vector<Peer>& peers) {
  trial.report(
      {.name = "auto",
       .value = scan.rate,
       .unit = std::string(unit),
       .limit = Limit{.value = guides.patterns * bytes_per_second / giga, .name = "reading the text once"},
       .peers = peers});
}

void guides_on_gpu(Trial& trial) {
  Context context = trial.gpu();
  const ApproximateWorkload& work = guides_in_a_gigabase();
  const auto [chosen, myers] = time_both_methods(trial, context, work, gigabase);
  const GpuRates rates = measure_gpu(context);
  // The integer pipe has half the lanes of the FP32 one, whose multiply-add counts twice.
  const double integer_operations = rates.fp32_flops / 4;
  const std::vector<Peer> peers{time_edlib(trial, work, chosen.found)};
  report_chosen(trial, chosen, rates.copy_bytes_per_second, peers);
  trial.report(
      {.name = "myers",
       .value = myers.rate,
       .unit = std::string(unit),
       .limit = Limit{.value = 2 * integer_operations / 8.5 / giga, .name = "8.5 integer operations for two"},
       .peers = peers});
}

void guides_on_cpu(Trial& trial, int wanted_threads) {
  Context context = trial.cpu(wanted_threads);
  const int threads = context.cpu().threads();
  const ApproximateWorkload& work = guides_in_a_gigabase();
  const auto [chosen, myers] =
      time_both_methods(trial, context, work, std::min(gigabase / 16 * threads, gigabase));
  const CpuRates rates = measure_cpu(context);
  std::vector<Peer> peers;
  if (threads == 1) {
    peers.push_back(time_edlib(trial, work, chosen.found));
  } else {
    peers.push_back({.name = "Sassy published, 16 threads", .value = 100, .quoted = true});
  }
  if (const std::optional<Peer> sassy = time_sassy(work, threads)) {
    peers.push_back(*sassy);
  }
  report_chosen(trial, chosen, rates.copy_bytes_per_second, peers);
  // As with AVX-512, which joins logical operations of three inputs into one. Two more look a mask up.
  constexpr double operations_per_step = 17;
  trial.report({.name = "myers",
                .value = myers.rate,
                .unit = std::string(unit),
                .limit = Limit{.value = rates.int16_operations_per_second / operations_per_step / giga,
                               .name = "17 operations on 16 bits"},
                .peers = peers});
}

void other_shapes(Trial& trial, Context context, std::int64_t bases) {
  for (const PatternShape shape :
       {PatternShape{1, 23, 3}, PatternShape{2000, 23, 3}, PatternShape{100, 23, 4, Metric::hamming},
        PatternShape{100, 23, 6}, PatternShape{10, 1000, 100}, PatternShape{1, 200, 80}}) {
    const ApproximateWorkload work(shape, shape.patterns > 1000 ? bases / 8 : bases);
    const auto [chosen, myers] = time_both_methods(trial, context, work, std::ssize(work.text));
    trial.report({.name = fmt::format("{} x {} bp, K = {}{}", shape.patterns, shape.length, shape.errors,
                                      shape.metric == Metric::hamming ? ", Hamming" : ""),
                  .value = chosen.rate,
                  .unit = std::string(unit),
                  .peers = {{.name = "myers", .value = myers.rate}}});
  }
}

void write_fasta(const ScratchFile& path, std::string_view bases) {
  constexpr std::size_t width = 80;
  std::string lines = ">text\n";
  lines.reserve(bases.size() + bases.size() / (width - 1) + width);
  for (std::size_t first = 0; first < bases.size(); first += width) {
    lines.append(bases.substr(first, width)).push_back('\n');
  }
  std::ofstream(path.path()) << lines;
}

void as_a_process(Trial& trial, const std::vector<std::string>& devices) {
  const ApproximateWorkload& work = guides_in_a_gigabase();
  const ScratchFile patterns("guides.fa");
  std::ofstream file(patterns.path());
  for (const std::string& pattern : work.patterns) {
    file << '>' << pattern << '\n' << pattern << '\n';
  }
  file.close();
  for (const std::int64_t bases : {gigabase / 10, gigabase}) {
    const ScratchFile text("text.fa");
    write_fasta(text, std::string_view(work.text).substr(0, bases));
    std::array<ProgramRun, 2> runs;
    const auto sample = [&](int which) {
      runs.at(which) =
          run_headrace({"seq", "find", "-f", patterns.path(), "-k", std::to_string(guides.errors), "--strand",
                        "forward", "--device", devices[which], text.path()});
      return runs.at(which).seconds;
    };
    const std::array<double, 2> medians =
        devices.size() == 2 ? trial.medians_in_turn(sample, {.timed = 7})
                            : std::array<double, 2>{trial.median([&] { return sample(0); })};
    for (std::size_t which = 0; which < devices.size(); ++which) {
      const ProgramRun& run = runs.at(which);
      const auto planted =
          std::ranges::count_if(work.planted, [&](const Occurrence& hit) { return hit.end <= bases; });
      check_answer("fewer hits than were planted", std::ranges::count(run.output, '\n') > planted);
      const std::string name = fmt::format("{} Mbp, {}", bases / 1'000'000, devices[which]);
      trial.report({.name = name, .value = medians.at(which), .unit = "s", .lower_is_better = true});
      trial.report({.name = name + ", memory",
                    .value = static_cast<double>(run.peak_memory) / (1 << 20),
                    .unit = "MiB",
                    .lower_is_better = true});
    }
  }
}

}  // namespace

std::vector<Benchmark> approximate_benchmarks() {
  return {{.name = "seq/find/gpu/guides",
           .summary = "100 patterns of 23 bp within 3 edits in 1 Gbp, resident",
           .run = guides_on_gpu},
          {.name = "seq/find/gpu/shapes",
           .summary = "Other numbers, lengths and errors in 250 Mbp, resident",
           .run = [](Trial& trial) { other_shapes(trial, trial.gpu(), gigabase / 4); }},
          {.name = "seq/find/gpu/process",
           .summary = "The 100 patterns, from a FASTA file to TSV",
           .run =
               [](Trial& trial) {
                 trial.gpu();
                 as_a_process(trial, {"gpu", "gpu+cpu"});
               }},
          {.name = "seq/find/cpu/guides/thread",
           .summary = "100 patterns of 23 bp within 3 edits, on one thread",
           .run = [](Trial& trial) { guides_on_cpu(trial, 1); }},
          {.name = "seq/find/cpu/guides/all",
           .summary = "The same on all threads",
           .run = [](Trial& trial) { guides_on_cpu(trial, 0); }},
          {.name = "seq/find/cpu/shapes",
           .summary = "Other numbers, lengths and errors in 8 Mbp, on one thread",
           .run = [](Trial& trial) { other_shapes(trial, trial.cpu(1), 8'000'000); }},
          {.name = "seq/find/cpu/process",
           .summary = "The 100 patterns, from a FASTA file to TSV",
           .run = [](Trial& trial) {
             trial.cpu();
             as_a_process(trial, {"cpu"});
           }}};
}

}  // namespace headrace::bench
