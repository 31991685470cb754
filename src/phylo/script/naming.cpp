#include "phylo/script/naming.hpp"

#include <fmt/core.h>

#include <map>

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

void redirect(Plan& plan, const Path& output) {
  const bool is_folder = names_folder(output);
  const auto beside = [&](const Path& name) {
    return (is_folder ? output : output.parent_path()) / name.filename();
  };
  std::map<Path, Path> moved;
  for (auto& step : plan.steps) {
    if (auto* sampling = std::get_if<SampleStep>(&step)) {
      sampling->name = moved[sampling->name] = is_folder ? beside(sampling->name) : output;
    } else if (SummaryFiles* files = files_of(step)) {
      files->output = moved.contains(files->output) ? moved[files->output] : beside(files->output);
      files->name = moved.contains(files->name) ? moved[files->name] : files->name;
    } else if (Path& log = std::get<LogStep>(step).file; !log.empty()) {
      log = beside(log);
    }
  }
}

/// From the last step back, so that the last analysis keeps the name, as it would in MrBayes.
void set_apart(Plan& plan) {
  struct Later {
    bool appends;
    Path name;
  };
  std::map<Path, Later> later;
  std::vector<SummaryFiles*> readers;
  auto number = plan.analyses().size();
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    if (SummaryFiles* files = files_of(*step)) {
      readers.push_back(files);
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
          fmt::format("the samples of analysis {} are named {}, because a later one takes the name {}",
                      number, sampling->name.string(), written.string()));
    }
    later[written] = {sampling->course.append, sampling->name};
    --number;
    for (SummaryFiles* files : readers) {
      if (!files->are_ours && files->name == written) {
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
  if (!output.empty()) {
    redirect(plan, output);
  }
  set_apart(plan);
}

}  // namespace headrace::phylo
