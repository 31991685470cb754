#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "phylo/mcmc/sampler.hpp"

namespace headrace::phylo {

/// How far the files have come, and what their next lines depend on beside the trees in them.
struct Ledger {
  std::vector<std::int64_t> file_sizes{};  ///< Empty before their first lines.
  double deviation = -1;                   ///< The last of split frequencies, if there is one.
  /// For each run: the log likelihoods of the stepping stone in hand, and the sum over the earlier ones.
  std::vector<std::vector<double>> stone_samples{};
  std::vector<double> stone_sums{};

  HEADRACE_FIELDS(file_sizes, deviation, stone_samples, stone_sums)
};

/// Its members, and those of all that they hold, are a file format. To change one, raise the version and go
/// on reading the old.
struct Checkpoint {
  std::vector<std::uint64_t> digests{};  ///< Of the data, the model and the settings.
  std::string device{};                  ///< With all that the rounding depends on.
  Seeds seeds{};
  std::int64_t generation = 0;
  std::vector<ChainRecord> chains{};
  Ledger ledger{};

  HEADRACE_FIELDS(digests, device, seeds, generation, chains, ledger)
};

inline constexpr std::array<std::string_view, 3> digest_subjects{"the data, the outgroup or the partition",
                                                                 "the model or its starting values",
                                                                 "the chains' settings or the precision"};

std::vector<std::uint64_t> digests_of(const Analysis& analysis);

std::string encode(const Checkpoint& checkpoint);
/// Throws InputError, beginning with the name, if it is not one of ours or is damaged.
Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name);
/// The same from a file.
Checkpoint load_checkpoint(const std::filesystem::path& path);

}  // namespace headrace::phylo
