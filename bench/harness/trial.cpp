#include "harness/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "harness/data_folders.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::bench {
namespace {

std::filesystem::path find_file(std::string_view name, const DataFolder& folder) {
  std::filesystem::path path = folder.path() / name;
  if (!std::filesystem::exists(path)) {
    throw Skipped(fmt::format("{} is missing ({} names the folder)", path.string(), folder.variable));
  }
  return path;
}

}  // namespace

Context Trial::cpu(int threads) {
  if (settings_.device.kind == Device::Kind::gpu) {
    throw Skipped("--device leaves out the CPU");
  }
  Context all({.device = Device::cpu(), .threads = settings_.threads});
  if (threads == 0) {
    return all;
  }
  if (threads > all.cpu().threads()) {
    throw Skipped(fmt::format("it needs {} threads, and has {}", threads, all.cpu().threads()));
  }
  return Context({.device = Device::cpu(), .threads = threads});
}

Context Trial::gpu() {
  if (settings_.device.kind == Device::Kind::cpu) {
    throw Skipped("--device leaves out the GPU");
  }
  Context context({.device = Device::gpu(settings_.device.index), .threads = settings_.threads});
  try {
    context.gpu();
  } catch (const ResourceError& error) {
    if (settings_.device.kind == Device::Kind::gpu) {
      throw;
    }
    throw Skipped(error.what());
  }
  return context;
}

double Trial::time(const std::function<void()>& body, Repetitions repetitions) const {
  const auto seconds = [&body] {
    const Stopwatch stopwatch;
    body();
    return stopwatch.seconds();
  };
  return median(seconds, repetitions);
}

double Trial::median(const std::function<double()>& sample, Repetitions repetitions) const {
  if (repetitions.warm_up) {
    sample();
  }
  const int count = settings_.repetitions > 0 ? settings_.repetitions : repetitions.timed;
  std::vector<double> samples(static_cast<std::size_t>(std::max(count, 1)));
  std::ranges::generate(samples, sample);
  return bench::median(std::move(samples));
}

std::array<double, 2> Trial::medians_in_turn(const std::function<double(int which)>& sample,
                                             Repetitions repetitions) const {
  std::vector<double> others;
  const double first = median(
      [&] {
        const double value = sample(0);
        others.push_back(sample(1));
        return value;
      },
      repetitions);
  return {first, bench::median({others.begin() + (repetitions.warm_up ? 1 : 0), others.end()})};
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

void check_answer(std::string_view what, double answer, double expected) {
  if (answer != expected) {
    throw std::runtime_error(fmt::format("wrong answer: {} is {}, not {}", what, answer, expected));
  }
}

void check_answer(std::string_view what, bool is_right) {
  if (!is_right) {
    throw std::runtime_error(fmt::format("wrong answer: {}", what));
  }
}

std::filesystem::path data_file(std::string_view name) {
  return find_file(name, reference_data);
}

std::filesystem::path genome_file(std::string_view name) {
  return find_file(name, genomes);
}

std::filesystem::path protein_file(std::string_view name) {
  return find_file(name, proteins);
}

std::filesystem::path mesh_file(std::string_view name) {
  return find_file(name, meshes);
}

}  // namespace headrace::bench
