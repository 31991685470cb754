// Other aligners, under match 1, mismatch 3 and a gap cost of 3 + 2 L.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace headrace::bench {

struct PeerKernel {
  std::string name;
  std::function<std::int64_t()> score;
};

/// parasail's vector kernels for a local score. The narrow ones may overflow. The sequences must outlive
/// them.
std::vector<PeerKernel> parasail_kernels(const std::string& query, const std::string& target);

/// The score of BiWFA's full global alignment, with no heuristic.
std::int64_t biwfa_global_score(const std::string& query, const std::string& target);

}  // namespace headrace::bench
