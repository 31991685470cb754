#include "phylo/mcmc/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "headrace/core/features.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/io/output.hpp"
#include "phylo/mcmc/ensemble.hpp"
#include "phylo/mcmc/recorder.hpp"
#include "phylo/model/special_functions.hpp"
#include "phylo/summary/wording.hpp"

namespace headrace::phylo {
namespace {

using Path = std::filesystem::path;

/// A stretch of generations aims at this, which is how soon a request to stop is seen.
constexpr double stretch_seconds = 0.1;
/// However small `checkfreq` is: a checkpoint waits for the disk.
constexpr double seconds_between_checkpoints = 1;
constexpr double seconds_between_lines = 10;

Path checkpoint_path(const SampleStep& step) {
  return step.name.string() + ".ckp";
}

bool has_content(const Path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return !error && size > 0;
}

Checkpoint read_checkpoint(const SampleStep& step) {
  const Path path = checkpoint_path(step);
  Checkpoint checkpoint = load_checkpoint(path);
  const std::vector<std::uint64_t> digests = digests_of(step.analysis);
  checkpoint.digests.resize(digests.size());
  const auto changed = std::ranges::mismatch(digests, checkpoint.digests).in1 - digests.begin();
  if (changed < std::ssize(digests)) {
    throw InputError(fmt::format("{} cannot be resumed: {} have changed since it was written", path.string(),
                                 digest_subjects[changed]));
  }
  if (step.course.seed.value_or(checkpoint.seeds.chains) != checkpoint.seeds.chains ||
      step.course.swap_seed.value_or(checkpoint.seeds.swaps) != checkpoint.seeds.swaps) {
    throw InputError(fmt::format("{} cannot be resumed with other seeds: its seed is {}", path.string(),
                                 checkpoint.seeds.chains));
  }
  return checkpoint;
}

Seeds seeds_for(const Course& course) {
  // Of 31 bits, so that MrBayes's `set seed` takes it too.
  const std::uint64_t seed = course.seed ? *course.seed : (std::random_device()() >> 1 | 1);
  return {.chains = seed, .swaps = course.swap_seed.value_or(kernel::mix_bits(~seed))};
}

std::string device_text(Device device) {
  return device.kind == Device::Kind::gpu ? "a GPU" : "the CPU with " + features().vector_target;
}

class Session {
 public:
  Session(Context& context, const SampleStep& step, const RunOptions& options)
      : context_(&context), step_(&step), options_(&options), analysis_(&step.analysis) {}

  AnalysisReport run() {
    std::vector<io::GrowingFile> files;
    for (const Path& path : growing_paths(*analysis_, step_->name)) {
      files.emplace_back(path);
    }
    const bool resumes = options_->resume && has_content(checkpoint_path(*step_));
    at_ = resumes ? read_checkpoint(*step_)
                  : Checkpoint{.digests = digests_of(*analysis_), .seeds = seeds_for(step_->course)};
    const Sampler sampler(*analysis_, at_.seeds, moves_for(*analysis_));
    for (int chain = 0; !resumes && chain < analysis_->chain_count(); ++chain) {
      at_.chains.push_back(sampler.first_record(chain));
    }
    check_shape(sampler, files.size());
    report_.resumed_at = at_.generation;
    if (at_.generation > step_->course.generations) {
      options_->on_warning(fmt::format("{} has {} generations already, and is left as it is",
                                       step_->name.string(), at_.generation));
      return report();
    }
    Ensemble ensemble(sampler, *context_, cost(), at_.chains);
    start_on(ensemble, resumes);
    Recorder recorder(sampler, std::move(files), at_.ledger, at_.generation);
    if (at_.ledger.file_sizes.empty()) {
      recorder.add(cold_samples());
    }
    const Stopwatch clock;
    take_generations(ensemble, recorder);
    report_.seconds = clock.seconds();
    close(recorder);
    return report();
  }

 private:
  void check_shape(const Sampler& sampler, std::size_t files) const {
    const Ledger& ledger = at_.ledger;
    const auto runs = static_cast<std::size_t>(analysis_->sampling.runs);
    bool fits =
        std::ssize(at_.chains) == analysis_->chain_count() && at_.generation >= 0 &&
        std::ranges::all_of(at_.chains, [&](const ChainRecord& chain) { return sampler.fits(chain); }) &&
        (ledger.file_sizes.empty() ||
         (ledger.file_sizes.size() == files && ledger.stone_sums.size() == runs &&
          ledger.stone_samples.size() == runs));
    std::vector<bool> seated(at_.chains.size());
    for (int chain = 0; fits && chain < analysis_->chain_count(); ++chain) {
      const int seat = chain - chain % analysis_->sampling.chains + at_.chains[chain].seat.level;
      fits = !seated[seat];
      seated[seat] = true;
    }
    if (!fits) {
      throw InputError(fmt::format("{}: the checkpoint is damaged", checkpoint_path(*step_).string()));
    }
  }

  /// `auto` goes on with the kind of device that it began with, which gives the same bytes.
  Cost cost() const {
    if (!at_.device.empty()) {
      return {.cpu_thread_seconds = at_.device == device_text(Device::gpu()) ? HUGE_VAL : 0};
    }
    const Cost each = generation_cost(*analysis_);
    const int threads = context_->cpu().threads();
    const auto generations = static_cast<double>(step_->course.generations);
    return {generations * each.cpu_thread_seconds * threads / useful_threads(*analysis_, threads),
            generations * each.gpu_seconds};
  }

  void start_on(Ensemble& ensemble, bool resumes) {
    at_.chains = ensemble.advance(at_.generation, at_.generation).chains;
    for (const ChainRecord& chain : at_.chains) {
      if (!std::isfinite(chain.lnl + chain.lnpr)) {
        throw InputError(std::isfinite(chain.lnpr) ? "the data are impossible on the starting tree: it has "
                                                     "branches of no length, or the model rates of 0"
                                                   : "the starting values are outside the prior");
      }
    }
    report_.device = ensemble.device();
    const std::string device = device_text(ensemble.device());
    if (resumes && device != at_.device) {
      options_->on_warning(
          fmt::format("the checkpoint was made on {}, and this is {}: the samples will be as good, but not "
                      "the same bytes",
                      at_.device, device));
    }
    at_.device = device;
    options_->on_text(
        fmt::format("{} on {}, with seed {}\n",
                    resumes ? fmt::format("Resuming at generation {}", at_.generation) : "Starting",
                    to_string(ensemble.device()), at_.seeds.chains));
    // Before any sample is written or emptied, so that a run that is killed can always be resumed.
    if (!resumes && step_->course.checkpoints) {
      write_checkpoint();
    } else if (std::error_code ignored; !resumes) {
      std::filesystem::remove(checkpoint_path(*step_), ignored);
    }
  }

  std::vector<Sample> cold_samples() const {
    std::vector<Sample> samples;
    for (const ChainRecord& chain : at_.chains) {
      if (chain.seat.level == 0) {
        samples.push_back(
            {at_.generation, static_cast<int>(samples.size()), chain.lnl, chain.lnpr, chain.state});
      }
    }
    return samples;
  }

  void write_checkpoint() const {
    io::Output file(checkpoint_path(*step_));
    file.write(encode(at_));
    file.commit();
  }

  void save(Recorder& recorder) {
    if (step_->course.checkpoints) {
      at_.ledger = recorder.settle();
      write_checkpoint();
    }
  }

  bool is_diagnosed() const {
    return analysis_->sampling.diagnose && at_.generation % analysis_->sampling.diagnose_every == 0;
  }

  bool has_converged(const Ledger& ledger) const {
    return step_->course.stop_rule && is_diagnosed() && ledger.deviation >= 0 &&
           ledger.deviation <= step_->course.stop_value;
  }

  void take_generations(Ensemble& ensemble, Recorder& recorder) {
    const Course& course = step_->course;
    const std::int64_t diagnose_every =
        analysis_->sampling.diagnose ? analysis_->sampling.diagnose_every : course.generations;
    const Stopwatch clock;
    std::pair<std::int64_t, double> saved{at_.generation, 0};
    std::pair<std::int64_t, double> printed = saved;
    const auto is_due = [&](auto& last, std::int64_t generations, double seconds) {
      const bool due = at_.generation - last.first >= generations && clock.seconds() - last.second >= seconds;
      last = due ? std::pair(at_.generation, clock.seconds()) : last;
      return due;
    };
    double length = 1;
    while (at_.generation < course.generations && !has_converged(recorder.ledger())) {
      try {
        context_->checkpoint("sampling",
                             static_cast<double>(at_.generation) / static_cast<double>(course.generations));
      } catch (const Cancelled&) {
        save(recorder);
        throw;
      }
      const std::int64_t from = at_.generation;
      const Stopwatch stretch_clock;
      at_.generation = std::min({course.generations, from + static_cast<std::int64_t>(length),
                                 (from / diagnose_every + 1) * diagnose_every});
      Stretch stretch = ensemble.advance(from, at_.generation);
      at_.chains = std::move(stretch.chains);
      recorder.add(stretch.samples);
      if (is_diagnosed()) {
        recorder.diagnose(at_.generation, at_.chains);
      }
      const double rate =
          static_cast<double>(at_.generation - from) / std::max(stretch_clock.seconds(), 1e-6);
      length = std::clamp(rate * stretch_seconds, 1.0, 2 * length);
      if (is_due(saved, course.checkpoint_every, seconds_between_checkpoints)) {
        save(recorder);
      }
      if (is_due(printed, course.print_every, seconds_between_lines)) {
        print_progress(recorder.ledger(),
                       static_cast<double>(at_.generation - report_.resumed_at) / clock.seconds());
      }
    }
  }

  void print_progress(const Ledger& ledger, double rate) const {
    std::string line = fmt::format("{:>12}  lnL", at_.generation);
    for (const Sample& cold : cold_samples()) {
      line += fmt::format(" {:.2f}", cold.lnl);
    }
    line += ledger.deviation < 0 ? "" : fmt::format("  split deviation {:.4f}", ledger.deviation);
    options_->on_text(
        fmt::format("{}  {} left\n", line,
                    duration_text(static_cast<double>(step_->course.generations - at_.generation) / rate)));
  }

  /// What only a last generation gets comes after the checkpoint, so a longer run drops it again.
  void close(Recorder& recorder) {
    report_.stopped_by_rule = at_.generation < step_->course.generations;
    save(recorder);
    if (at_.generation % analysis_->sampling.sample_every != 0) {
      recorder.add(cold_samples());
    }
    if (analysis_->sampling.diagnose && !is_diagnosed()) {
      recorder.diagnose(at_.generation, at_.chains);
    }
    recorder.close();
    at_.ledger = recorder.ledger();
  }

  AnalysisReport report() {
    const std::vector<Path> paths = growing_paths(*analysis_, step_->name);
    const int runs = analysis_->sampling.runs;
    report_.name = step_->name;
    report_.parameter_files.assign(paths.begin(), paths.begin() + runs);
    report_.tree_files.assign(paths.begin() + runs, paths.begin() + 2 * runs);
    report_.seed = at_.seeds.chains;
    report_.generations = at_.generation;
    for (const Sample& cold : cold_samples()) {
      report_.lnl.push_back(cold.lnl);
    }
    if (at_.ledger.deviation >= 0) {
      report_.split_deviation = at_.ledger.deviation;
    }
    if (analysis_->stones.steps > 0) {
      report_.marginal_likelihoods = at_.ledger.stone_sums;
      report_.marginal_likelihood = log_mean_exp(at_.ledger.stone_sums);
    }
    return report_;
  }

  Context* context_;
  const SampleStep* step_;
  const RunOptions* options_;
  const Analysis* analysis_;
  Checkpoint at_;
  AnalysisReport report_{.device = Device::cpu()};
};

}  // namespace

void check_outputs(const SampleStep& step, const RunOptions& options, const std::vector<Path>& inputs) {
  std::vector<Path> paths = growing_paths(step.analysis, step.name);
  paths.push_back(checkpoint_path(step));
  const bool resumes = options.resume;
  const bool has_checkpoint = has_content(paths.back());
  std::error_code ignored;
  if (const Path folder = step.name.parent_path();
      !folder.empty() && !std::filesystem::is_directory(folder, ignored)) {
    throw InputError(
        fmt::format("cannot write {}: there is no folder {}", paths.front().string(), folder.string()));
  }
  for (const Path& path : paths) {
    if (std::ranges::any_of(
            inputs, [&](const Path& input) { return std::filesystem::equivalent(path, input, ignored); })) {
      throw InputError(fmt::format("{} is an input, and would be written over", path.string()));
    }
    if (has_content(path) && !options.overwrite && !(resumes && has_checkpoint)) {
      throw InputError(
          resumes
              ? fmt::format("{} is there, but not {} to resume it from: was it run with checkpoint=no?",
                            path.string(), paths.back().string())
              : fmt::format(
                    "{} is there already: ask to resume or to overwrite it (--resume, --overwrite), or give "
                    "the outputs another name",
                    path.string()));
    }
  }
}

AnalysisReport sample(Context& context, const SampleStep& step, const RunOptions& options) {
  return Session(context, step, options).run();
}

}  // namespace headrace::phylo
