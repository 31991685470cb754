// Co-abundance clustering (Nielsen et al. 2014), with the rules and the defaults of mgs-canopy.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// A distance is 1 - |r|. A filter of 0 samples, or of a share of 1, is off.
struct CanopyOptions {
  double max_canopy_distance = 0.1;  ///< From a centre to its genes.
  double max_close_distance = 0.4;   ///< From a seed to the genes that its walk can reach.
  double max_merge_distance = 0.05;
  double min_step = 0.01;
  int max_walks = 3;
  int min_samples = 3;  ///< In which a gene is above 0.
  double max_top_three_share = 0.9;
  int min_profile_samples = 3;
  double max_profile_share = 0.9;  ///< Of its greatest sample.
  double stop_fraction = 1;        ///< No seed is taken once more than this share of the genes is clustered.
  std::uint64_t seed = 0;
};

struct Canopy {
  std::vector<std::int32_t> genes{};  ///< In rising order. A gene may be in several.
  std::vector<double> profile{};      ///< Their median in each sample.
};

struct CanopyResult {
  Device device = Device::cpu();
  std::vector<Canopy> canopies{};  ///< Those of two genes or more, from the largest on.
  std::vector<std::int32_t> rare_genes{};
  std::vector<std::int32_t> dominated_genes{};
};

/// The matrix is on the host, with a gene in each row.
CanopyResult canopy(Context& context, const Matrix& genes, const CanopyOptions& options = {});

}  // namespace headrace::mining
