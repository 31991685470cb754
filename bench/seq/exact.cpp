#include "seq/exact.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <list>
#include <sstream>
#include <string>
#include <vector>

#include "harness/program.hpp"
#include "headrace/core/buffer.hpp"
#include "seq/exact_workloads.hpp"
#include "seq/hyperscan.hpp"

namespace headrace::bench {
namespace {

using seq::match::ExactMethod;
using Words = std::vector<std::string>;
using Workload = const ExactWorkload& (*)();

constexpr double giga = 1e9;
constexpr Repetitions few{.timed = 3, .warm_up = true};
constexpr Repetitions once{.timed = 1, .warm_up = false};

struct Scan {
  double rate = 0;  ///< In GB/s.
  std::int64_t occurrences = 0;
};

/// From a loaded text to the sorted occurrences in the host's memory.
Scan time_scan(Trial& trial, Context& context, const ExactWorkload& work, std::string_view text,
               ExactMethod method) {
  const auto engine = make_exact_engine(work.patterns, work.rule, method);
  const auto scanner = engine->make_scanner(context);
  scanner->load(text);
  std::vector<seq::match::Occurrence> found;
  const double seconds = trial.time(
      [&] { scanner->scan(0, std::ssize(text), std::numeric_limits<std::int32_t>::max(), found); });
  work.check(found, std::ssize(text));
  return {.rate = static_cast<double>(text.size()) / seconds / giga, .occurrences = std::ssize(found)};
}

/// A scan must read every byte once, and a copy both reads and writes it.
Limit memory_limit(Trial& trial, Executor& executor, std::string_view text) {
  const Buffer<char> from(executor, view_of(text));
  Buffer<char> to(executor, from.size());
  const double seconds = trial.time([&] {
    executor.copy(to.data(), from.data(), text.size());
    executor.synchronize();
  });
  return {.value = 2 * static_cast<double>(text.size()) / seconds / giga, .name = "a copy's traffic"};
}

void resident(Trial& trial, Context& context, const ExactWorkload& work, std::string_view text) {
  const Scan fastest = time_scan(trial, context, work, text, ExactMethod::fastest);
  const Scan wu_manber = time_scan(trial, context, work, text, ExactMethod::wu_manber);
  check_answer("Wu-Manber's occurrences", wu_manber.occurrences == fastest.occurrences);
  Executor& executor = context.choose({});
  std::vector<Peer> peers;
  // Compiling a million patterns would take Hyperscan longer than all the rest.
  const bool with_peer = !executor.on_gpu() && work.patterns.size() < 100'000;
  if (const auto count = with_peer ? hyperscan_counter(work.patterns) : nullptr) {
    const double seconds =
        trial.time([&] { check_answer("Hyperscan's occurrences", count(text) == fastest.occurrences); }, few);
    peers.push_back({.name = "Hyperscan", .value = static_cast<double>(text.size()) / seconds / giga});
  }
  const Limit limit = memory_limit(trial, executor, text);
  trial.report({.name = "scan", .value = fastest.rate, .unit = "GB/s", .limit = limit, .peers = peers});
  trial.report(
      {.name = "Wu-Manber", .value = wu_manber.rate, .unit = "GB/s", .limit = limit, .peers = peers});
  trial.report({.name = "occurrences", .value = static_cast<double>(fastest.occurrences)});
}

void on_gpu(Trial& trial, Workload workload) {
  Context context = trial.gpu();
  resident(trial, context, workload(), workload().text);
}

void on_one_thread(Trial& trial, Workload workload) {
  constexpr std::size_t bytes = 100'000'000;
  Context context = trial.cpu(1);
  resident(trial, context, workload(), std::string_view(workload().text).substr(0, bytes));
}

/// The files of a benchmark of whole processes.
class Files {
 public:
  /// Returns the path.
  std::string add(std::string_view content) {
    const std::string path = files_.emplace_back(fmt::format("exact-{}", files_.size())).path();
    if (!(std::ofstream(path) << content << std::flush)) {
      throw Skipped("there is no room for " + path);
    }
    return path;
  }

 private:
  std::list<ScratchFile> files_;
};

Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Those that the settings allow and the machine has.
Words devices_of(Trial& trial) {
  Words devices{"cpu"};
  try {
    devices.push_back(to_string(trial.gpu().gpu().device()));
  } catch (const Skipped&) {
    return devices;
  }
  return devices;
}

/// Times a command on each device.
void time_ours(Trial& trial, std::string_view name, const Words& command,
               const std::function<bool(const std::string&)>& is_right, const std::vector<Peer>& peers) {
  const std::string threads = std::to_string(trial.cpu().cpu().threads());
  for (const std::string& device : devices_of(trial)) {
    const double seconds = trial.median(
        [&] {
          const ProgramRun run = run_headrace(joined(command, {"--device", device, "--threads", threads}));
          check_answer("the output", is_right(run.output));
          return run.seconds;
        },
        few);
    trial.report({.name = fmt::format("{}, {}", name, device),
                  .value = seconds,
                  .unit = "s",
                  .lower_is_better = true,
                  .peers = peers});
  }
}

std::vector<std::string> sorted_lines(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  std::ranges::sort(lines);
  return lines;
}

// ripgrep gives a file to one thread, so the text is cut into a file for each.
void against_ripgrep(Trial& trial) {
  const int threads = trial.cpu().cpu().threads();
  const ExactWorkload& work = text_workload();
  Files files;
  Words arguments{"-F", "-a", "--no-filename", "-f",
                  files.add(fmt::format("{}\n", fmt::join(work.patterns, "\n")))};
  for (std::string_view rest = work.text; !rest.empty();) {
    const std::size_t size = std::min(rest.find('\n', work.text.size() / threads), rest.size() - 1) + 1;
    arguments.push_back(files.add(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
  std::vector<std::string> expected;
  const double seconds = trial.median(
      [&] {
        const ProgramRun run =
            run_program(joined({"rg", "--no-config", "-j", std::to_string(threads)}, arguments));
        expected = sorted_lines(run.output);
        return run.seconds;
      },
      once);
  time_ours(trial, "1 GB", joined({"seq", "grep"}, arguments),
            [&](const std::string& output) { return sorted_lines(output) == expected; },
            {{.name = "ripgrep", .value = seconds}});
}

std::string as_fasta(std::string_view bases, std::size_t records) {
  constexpr std::size_t width = 80;
  const std::size_t length = bases.size() / records;
  std::string fasta;
  fasta.reserve(bases.size() + bases.size() / 64);
  for (std::size_t record = 0; record < records; ++record) {
    fasta += fmt::format(">r{}\n", record);
    const std::string_view letters = bases.substr(record * length, length);
    for (std::size_t first = 0; first < length; first += width) {
      fasta.append(letters.substr(first, width)).push_back('\n');
    }
  }
  return fasta;
}

std::string as_fasta(const std::vector<std::string>& patterns) {
  std::string fasta;
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    fasta += fmt::format(">p{}\n{}\n", index, patterns[index]);
  }
  return fasta;
}

std::int64_t lines_in(const std::string& text) {
  return std::ranges::count(text, '\n');
}

/// Both strands of the whole 1 Gbp. Nothing is planted across the borders of its records.
void find_in_all(Trial& trial, const ExactWorkload& work, const std::string& patterns, Files& files) {
  time_ours(trial, "1 Gbp", {"seq", "find", "-f", patterns, files.add(as_fasta(work.text, 20))},
            [&](const std::string& output) {
              // Chance adds a few hundred with a million patterns.
              const std::int64_t surplus = lines_in(output) - 1 - std::ssize(work.planted);
              return surplus >= 0 && surplus < std::ssize(work.planted) / 100;
            },
            {});
}

// seqkit is fastest with its FM-index, which it builds for each record on a thread. It would still take
// a minute for the whole, so both programs also get a fiftieth.
void against_seqkit(Trial& trial) {
  const std::string threads = std::to_string(trial.cpu().cpu().threads());
  const ExactWorkload& work = bases_workload();
  Files files;
  const std::string patterns = files.add(as_fasta(work.patterns));
  const std::string part = files.add(as_fasta(std::string_view(work.text).substr(0, 20'000'000), 16));
  const ProgramRun theirs =
      run_program({"seqkit", "locate", "-F", "-M", "-j", threads, "-f", patterns, part});
  time_ours(trial, "20 Mbp", {"seq", "find", "-f", patterns, part},
            [&](const std::string& output) { return lines_in(output) == lines_in(theirs.output); },
            {{.name = "seqkit", .value = theirs.seconds}});
  find_in_all(trial, work, patterns, files);
}

void million_as_a_process(Trial& trial) {
  trial.cpu();
  Files files;
  find_in_all(trial, million_workload(), files.add(as_fasta(million_workload().patterns)), files);
}

}  // namespace

std::vector<Benchmark> exact_benchmarks() {
  struct Case {
    std::string_view name;
    std::string_view summary;
    Workload workload;
  };
  std::vector<Benchmark> benchmarks;
  for (const Case& one :
       {Case{"text", "10,000 patterns of 8 to 32 bytes in text", text_workload},
        Case{"foreign", "10,000 random patterns of 8 to 32 bytes in text", foreign_workload},
        Case{"bases", "10,000 patterns of 20 to 32 bp", bases_workload},
        Case{"million", "A million patterns of 20 to 32 bp", million_workload}}) {
    benchmarks.push_back({.name = fmt::format("seq/exact/gpu/{}", one.name),
                          .summary = fmt::format("{}: 1 GB, resident", one.summary),
                          .run = [one](Trial& trial) { on_gpu(trial, one.workload); }});
    benchmarks.push_back({.name = fmt::format("seq/exact/cpu/{}", one.name),
                          .summary = fmt::format("{}: 100 MB, on one thread", one.summary),
                          .run = [one](Trial& trial) { on_one_thread(trial, one.workload); }});
  }
  benchmarks.push_back(
      {.name = "seq/exact/process/text", .summary = "seq grep against ripgrep", .run = against_ripgrep});
  benchmarks.push_back({.name = "seq/exact/process/bases",
                        .summary = "seq find against seqkit locate",
                        .run = against_seqkit});
  benchmarks.push_back({.name = "seq/exact/process/million",
                        .summary = "seq find with a million patterns",
                        .run = million_as_a_process});
  return benchmarks;
}

}  // namespace headrace::bench
