#include "phylo/script/naming.hpp"

#include <fmt/core.h>

#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "headrace/core/error.hpp"

namespace headrace::phylo {
namespace {

using Path = std::filesystem::path;

SummaryFiles* files_of(auto& step) {
  if (auto* sump = std::get_if<SumpStep>(&step)) {
    return &sump->files;
  }
  auto* sumt = std::get_if<SumtStep>(&step);
  return sumt == nullptr ? nullptr : &sumt->files;
}

/// From the last analysis back, so that the last has the name where several would.
void redirect(Plan& plan, const Path& output) {
  const bool is_folder = names_folder(output);
  const auto beside = [&](const Path& name) {
    return (is_folder ? output : output.parent_path()) / name.filename();
  };
  std::map<Path, Path> moved;
  std::set<Path> taken;
  auto number = plan.analyses().size();
  for (auto& step : std::views::reverse(plan.steps)) {
    if (auto* sampling = std::get_if<SampleStep>(&step)) {
      const auto [place, is_new] =
          moved.try_emplace(sampling->name, is_folder ? beside(sampling->name) : output);
      while (is_new && !taken.insert(place->second).second) {
        place->second += fmt::format(".{}", number);
      }
      sampling->name = place->second;
      --number;
    }
  }
  for (auto& step : plan.steps) {
    if (SummaryFiles* files = files_of(step)) {
      files->output = moved.contains(files->output) ? moved[files->output] : beside(files->output);
      files->name = files->are_ours ? moved[files->name] : files->name;
    } else if (auto* log = std::get_if<LogStep>(&step); log != nullptr && !log->file.empty()) {
      log->file = beside(log->file);
    }
  }
}

/// A burn-in is often given in generations by mistake, which is better said before the sampling than after.
void check_burn_in(BurnIn& burn_in, const SampleStep& step, std::vector<std::string>& notes) {
  const std::int64_t samples = step.course.generations / step.analysis.sampling.sample_every + 1;
  if (burn_in.samples >= samples) {
    notes.push_back(fmt::format(
        "burnin={} counts samples, and would leave none of the {} of {}: a quarter are left out instead",
        *burn_in.samples, samples, step.name.string()));
    burn_in = {};
  }
}

/// From the last step back, so that the last analysis keeps the name, as it would in MrBayes.
void set_apart(Plan& plan) {
  struct Later {
    bool appends;
    Path name;
  };
  std::map<Path, Later> later;
  std::vector<std::pair<SummaryFiles*, BurnIn*>> readers;
  auto number = plan.analyses().size();
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    if (auto* sump = std::get_if<SumpStep>(&*step)) {
      readers.emplace_back(&sump->files, &sump->options.burn_in);
    } else if (auto* sumt = std::get_if<SumtStep>(&*step)) {
      readers.emplace_back(&sumt->files, &sumt->options.burn_in);
    }
    auto* sampling = std::get_if<SampleStep>(&*step);
    if (sampling == nullptr) {
      continue;
    }
    const Path written = sampling->name;
    if (const auto next = later.find(written); next != later.end() && next->second.appends) {
      sampling->name = next->second.name;
    } else if (next != later.end()) {
      sampling->name += fmt::format(".{}", number);
      plan.notes.push_back(
          fmt::format("the names of analysis {0}'s files get .{0}, because a later one has the name {1}",
                      number, written.string()));
    }
    later[written] = {sampling->course.append, sampling->name};
    --number;
    for (const auto& [files, burn_in] : readers) {
      if (!files->are_ours && files->name == written) {
        check_burn_in(*burn_in, *sampling, plan.notes);
        files->are_ours = true;
        files->output = files->output == written ? sampling->name : files->output;
        files->name = sampling->name;
        files->runs = sampling->analysis.sampling.runs;
        files->trees = static_cast<int>(sampling->analysis.trees.size());
      }
    }
  }
}

}  // namespace

Path sample_path(const Path& name, std::string_view ending, int run, int runs, int tree, int trees) {
  return fmt::format("{}{}{}{}", name.string(), trees > 1 ? fmt::format(".tree{}", tree + 1) : "",
                     runs > 1 ? fmt::format(".run{}", run + 1) : "", ending);
}

bool names_folder(const Path& output) {
  std::error_code ignored;
  return !output.has_filename() || std::filesystem::is_directory(output, ignored);
}

void name_outputs(Plan& plan, const Path& output) {
  set_apart(plan);
  if (!output.empty()) {
    redirect(plan, output);
  }
}

void check_samples_to_read(const Plan& plan) {
  const auto check = [](const SummaryFiles& files, std::string_view ending, int trees) {
    for (int run = 0; run < files.runs && !files.are_ours; ++run) {
      std::error_code ignored;
      if (const Path path = sample_path(files.name, ending, run, files.runs, 0, trees);
          !std::filesystem::exists(path, ignored)) {
        throw InputError(
            fmt::format("sum{} reads {}, which is not there, and which no analysis before it writes",
                        ending.back(), path.string()));
      }
    }
  };
  for (const auto& step : plan.steps) {
    if (const auto* sump = std::get_if<SumpStep>(&step)) {
      check(sump->files, ".p", 1);
    } else if (const auto* sumt = std::get_if<SumtStep>(&step)) {
      check(sumt->files, ".t", sumt->files.trees);
    }
  }
}

}  // namespace headrace::phylo
