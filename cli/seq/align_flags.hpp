#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "frame/common_flags.hpp"
#include "frame/usage.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/writer.hpp"
#include "seq/scoring_flags.hpp"

namespace headrace::cli {

/// The command line of `seq align`, as it was given.
struct AlignFlags {
  std::filesystem::path query;
  std::filesystem::path target;
  bool zip = false;
  std::optional<seq::Mode> mode;
  std::optional<seq::FreeEnds> free_ends;
  seq::Strand strand = seq::Strand::forward;
  std::optional<std::string> query_region;
  std::optional<std::string> target_region;
  bool score_only = false;
  bool no_prune = false;
  ScoringFlags scoring;
  std::optional<seq::AlignmentFormat> format;
  std::optional<std::filesystem::path> plot;
};

Usage align_usage(AlignFlags& flags);

/// Throws UsageError for flags that cannot go together.
void check(const AlignFlags& flags, const CommonOptions& common);

/// All but the scoring, which depends on the input.
seq::AlignOptions align_options(const AlignFlags& flags);

seq::AlignmentFormat choose_format(const AlignFlags& flags, const CommonOptions& common);

std::string_view name_of(seq::Mode mode);

/// As `--free-ends` takes them, or nothing if none is free.
std::optional<std::string> names_of(const seq::FreeEnds& free_ends);

}  // namespace headrace::cli
