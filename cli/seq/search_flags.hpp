#pragma once

#include <filesystem>
#include <optional>

#include "frame/usage.hpp"
#include "headrace/seq/hit_table.hpp"
#include "headrace/seq/search.hpp"
#include "seq/scoring_flags.hpp"

namespace headrace::cli {

struct SearchFlags {
  std::filesystem::path queries;
  std::filesystem::path database;
  ScoringFlags scoring;
  seq::SearchOptions options;  ///< Without what depends on the input, and without the next three.
  std::optional<double> evalue;
  std::optional<int> genetic_code;
  bool translate = false;
  seq::HitTable table;
};

Usage search_usage(SearchFlags& flags);

}  // namespace headrace::cli
