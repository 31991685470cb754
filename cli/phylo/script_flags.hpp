// What run, check and lnl take.
#pragma once

#include <filesystem>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/phylo/script.hpp"

namespace headrace::cli {

struct ScriptFlags {
  std::filesystem::path file;
  phylo::ScriptOptions options;

  Argument argument(std::string name);
  FlagGroup group();
  Flag seed_flag();
  Flag tree_flag(std::string help, std::string by_default);

  /// Its notes become warnings.
  phylo::Script read(Invocation& invocation);
};

}  // namespace headrace::cli
