#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frame/usage.hpp"
#include "headrace/seq/grep.hpp"

namespace headrace::cli {

struct GrepFlags {
  std::optional<std::string> first_argument;  ///< The patterns, or a file if flags give those.
  std::vector<std::filesystem::path> files;
  std::vector<std::string> patterns;
  std::vector<std::filesystem::path> pattern_files;

  seq::GrepOptions options;  ///< But for what the next few settle together.
  bool words = false;
  bool lines = false;
  bool only_matching = false;
  bool count = false;
  bool list = false;
  bool silent = false;
  std::optional<bool> file_names;
};

Usage grep_usage(GrepFlags& flags);

/// Gives the first argument its place, and settles the options as grep does. Throws UsageError.
void settle(GrepFlags& flags);

}  // namespace headrace::cli
