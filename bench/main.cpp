#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/common_flags.hpp"
#include "frame/failure.hpp"
#include "frame/help.hpp"
#include "frame/parser.hpp"
#include "frame/values.hpp"
#include "harness/outcome.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/version.hpp"

namespace headrace::bench {
namespace {

constexpr std::string_view program = "headrace-bench";

struct Options {
  Settings settings;
  std::string filter;
  bool list = false;
  bool json = false;
};

cli::Usage usage_of(Options& options) {
  constexpr int most_repetitions = 1000;
  const auto parse_repetitions = [](std::string_view text) {
    return cli::parse_count(text, most_repetitions);
  };
  return {
      .description =
          "Times headrace beside its peers and the limits of the hardware. Each figure is a median. A wrong "
          "answer fails the run, with exit status 1. A benchmark that lacks its device, data or peer is "
          "skipped.\nHEADRACE_DATA names the data folder (default: ../shared/data), and HEADRACE_GENOMES the "
          "genomes of ragout-examples (default: /usr/share/doc/ragout/examples).",
      .groups =
          {{.title = "Flags",
            .flags = {{.name = "--filter",
                       .value = "TEXT,...",
                       .help = "Run the benchmarks whose names hold any of these texts",
                       .by_default = "all",
                       .set = cli::store(options.filter)},
                      {.name = "--list",
                       .help = "Name the benchmarks, and run none",
                       .set = cli::enable(options.list)},
                      {.name = "--json", .help = "Print one JSON object", .set = cli::enable(options.json)},
                      {.name = "--device",
                       .value = "DEVICE",
                       .help = "cpu, gpu or gpu:N runs only that device's benchmarks",
                       .by_default = "auto, for both",
                       .set = cli::store(options.settings.device, Device::parse)},
                      cli::threads_flag(options.settings.threads),
                      {.name = "--repetitions",
                       .value = "N",
                       .help = "Timed runs for each median",
                       .by_default = "each benchmark's own, mostly 5",
                       .set = cli::store(options.settings.repetitions, parse_repetitions)}}}},
      .examples = {"headrace-bench --filter core --device cpu"}};
}

std::vector<Benchmark> select(std::string_view filter) {
  const std::vector<std::string_view> texts = cli::split_list(filter);
  std::vector<Benchmark> benchmarks = all_benchmarks();
  std::erase_if(benchmarks, [&texts](const Benchmark& benchmark) {
    return std::ranges::none_of(texts,
                                [&](auto text) { return benchmark.name.find(text) != std::string::npos; });
  });
  if (benchmarks.empty()) {
    throw cli::UsageError(fmt::format("no benchmark matches '{}'; --list names them", filter));
  }
  return benchmarks;
}

// At once, since a run takes minutes and is often watched through a pipe.
void print(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) {
    throw ResourceError("cannot write to standard output");
  }
}

void list(const std::vector<Benchmark>& benchmarks, bool json) {
  std::string text;
  std::vector<cli::Figures> entries;
  for (const Benchmark& benchmark : benchmarks) {
    text += cli::help_entry(benchmark.name, benchmark.summary);
    entries.emplace_back().add("name", benchmark.name);
    entries.back().add("summary", benchmark.summary);
  }
  cli::Figures figures;
  figures.add("benchmarks", std::move(entries));
  print(json ? to_json(figures) : text);
}

// A figure means little without the hardware that gave it.
cli::Figures describe_machine(const Options& options) {
  const Settings& settings = options.settings;
  const CpuInfo cpu = describe_cpu();
  const int threads = settings.threads > 0 ? settings.threads : cpu.usable_threads;
  std::optional<std::string> gpu_name;
  const GpuSurvey survey = settings.device.kind == Device::Kind::cpu ? GpuSurvey() : survey_gpus();
  for (const GpuInfo& gpu : survey.gpus) {
    if (gpu.index == settings.device.index) {
      gpu_name = gpu.name;
    }
  }
  if (!options.json) {
    print(fmt::format("headrace {} on {} ({} threads, {}); GPU: {}\n", version(), cpu.model, threads,
                      cpu.vector_target, gpu_name.value_or("none")));
  }
  cli::Figures figures;
  figures.add("version", version());
  figures.add("cpu", cpu.model);
  figures.add("threads", threads);
  figures.add("vector_target", cpu.vector_target);
  figures.add("gpu", gpu_name);
  return figures;
}

cli::ExitStatus run_all(const std::vector<Benchmark>& benchmarks, const Options& options) {
  if (options.settings.device.kind == Device::Kind::gpu) {
    Trial(options.settings).gpu();  // Throws if it cannot be used.
  }
  cli::Figures figures = describe_machine(options);
  std::vector<cli::Figures> outcomes;
  bool failed = false;
  for (const Benchmark& benchmark : benchmarks) {
    const Outcome outcome = run(benchmark, options.settings);
    failed = failed || outcome.status == Outcome::Status::failed;
    outcomes.push_back(to_figures(outcome));
    if (!options.json) {
      print('\n' + to_text(outcome));
    }
  }
  if (options.json) {
    figures.add("benchmarks", std::move(outcomes));
    print(to_json(figures));
  }
  return failed ? cli::ExitStatus::no_result : cli::ExitStatus::done;
}

cli::ExitStatus run_program(std::span<const std::string_view> words) {
  Options options;
  const cli::Usage usage = usage_of(options);
  const cli::Request request = cli::parse(usage, words);
  if (request == cli::Request::help) {
    print(cli::help_text(program, usage));
  } else if (request == cli::Request::version) {
    print(fmt::format("{} {}\n", program, version()));
  } else if (options.list) {
    list(select(options.filter), options.json);
  } else {
    return run_all(select(options.filter), options);
  }
  return cli::ExitStatus::done;
}

}  // namespace
}  // namespace headrace::bench

int main(int count, char** arguments) {
  namespace bench = headrace::bench;
  headrace::cli::Console console(bench::program);
  try {
    const std::vector<std::string_view> words(arguments + 1, arguments + count);
    return static_cast<int>(bench::run_program(words));
  } catch (const std::exception&) {
    return static_cast<int>(headrace::cli::report_failure(console, bench::program));
  }
}
