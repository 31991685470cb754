// A script after it has been read: the steps to take.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"
#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// What may change when an analysis is resumed.
struct Course {
  std::int64_t generations = 1'000'000;
  bool stop_rule = false;
  double stop_value = 0.05;
  bool checkpoints = true;
  std::int64_t checkpoint_every = 2000;
  std::int64_t print_every = 1000;
  bool append = false;
  std::optional<std::uint64_t> seed{};
  std::optional<std::uint64_t> swap_seed{};
};

struct SampleStep {
  Analysis analysis{};
  Course course{};
  std::filesystem::path name{};
  std::vector<std::string> divisions{};  ///< A line on each one's data and model.
  std::int64_t characters = 0;           ///< That are not excluded, though the coding may rule them out.
  bool is_implied = false;               ///< The file did not ask for it.
};

/// The samples that a summary reads, and where it goes.
struct SummaryFiles {
  std::filesystem::path name{};
  std::filesystem::path output{};
  int runs = 2;
  int trees = 1;
  int digits = 6;
  bool are_ours = false;  ///< An earlier step writes them.
};

struct SumpStep {
  SummaryFiles files{};
  SumpOptions options{};
};

struct SumtStep {
  SummaryFiles files{};
  SumtOptions options{};
  ConsensusFormat format = ConsensusFormat::figtree;
};

/// With no file, the log stops.
struct LogStep {
  std::filesystem::path file{};
  bool replace = false;
};

struct Plan {
  std::vector<std::variant<SampleStep, SumpStep, SumtStep, LogStep>> steps{};
  std::vector<std::string> notes{};
  std::vector<std::filesystem::path> inputs{};

  std::vector<const SampleStep*> analyses() const {
    std::vector<const SampleStep*> found;
    for (const auto& step : steps) {
      if (const auto* sampling = std::get_if<SampleStep>(&step)) {
        found.push_back(sampling);
      }
    }
    return found;
  }
};

}  // namespace headrace::phylo
