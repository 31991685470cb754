// What a researcher asks for: an alignment, models, and the analyses to run on them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/precision.hpp"
#include "headrace/io/input.hpp"

namespace headrace::phylo {

/// These override the file, in each of its analyses.
struct ScriptOptions {
  /// Options of `mcmc`, `ss`, `lset`, `prset` or `set`, such as `ngen=1000` or `nst=6 rates=gamma`.
  std::vector<std::string> set{};
  std::optional<std::uint64_t> seed{};
  std::optional<Precision> precision{};
  /// Such as `GTR+I+G` or `HKY{5}+G4{0.5}`.
  std::string model{};
  /// RAxML's partition file, or a NEXUS file of charsets.
  std::filesystem::path partitions{};
  /// The starting tree with its lengths: a Newick or NEXUS file, or Newick text if it begins with `(` or `[`.
  std::string tree{};
  /// The name of the outputs, or their folder if it is one or ends with a slash.
  std::filesystem::path output{};
  Cancellation cancellation{};
};

struct Plan;

/// A file that has been read and checked to its end. Nothing has been run.
class Script {
 public:
  /// Reads NEXUS with the files that it executes, FASTA or PHYLIP. A file that asks for no analysis and no
  /// summary gets `mcmc; sump; sumt;`. Throws InputError, with a line of its message for each mistake.
  explicit Script(io::Input input, const ScriptOptions& options = {});
  explicit Script(const std::filesystem::path& path, const ScriptOptions& options = {});

  /// What was passed over or has no effect.
  const std::vector<std::string>& notes() const;
  /// The files that it has read.
  const std::vector<std::filesystem::path>& inputs() const;

  /// For the library's own use.
  const Plan& plan() const { return *plan_; }

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace headrace::phylo
