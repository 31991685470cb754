#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frame/common_flags.hpp"
#include "frame/usage.hpp"
#include "headrace/seq/find.hpp"

namespace headrace::cli {

struct FindFlags {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> pattern_files;
  std::vector<std::string> patterns;
  seq::FindOptions options;
  std::optional<seq::FindFormat> format;
};

/// The flags must outlive it.
Usage find_usage(FindFlags& flags);

/// Throws UsageError for flags that do not go together.
void check(const FindFlags& flags);

seq::FindFormat output_format(const FindFlags& flags, const CommonOptions& common);

}  // namespace headrace::cli
