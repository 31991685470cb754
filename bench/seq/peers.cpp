#include "seq/peers.hpp"

#include <parasail.h>

#include <algorithm>
#include <bindings/cpp/WFAligner.hpp>
#include <memory>

#include "headrace/core/integers.hpp"

namespace headrace::bench {
namespace {

constexpr int match = 1;
constexpr int mismatch = 3;
constexpr int gap_open = 3;
constexpr int gap_extend = 2;

}  // namespace

std::vector<PeerKernel> parasail_kernels(const std::string& query, const std::string& target) {
  std::vector<PeerKernel> kernels;
  for (const char* const name :
       {"sw_striped_16", "sw_striped_32", "sw_scan_16", "sw_scan_32", "sw_diag_16", "sw_diag_32"}) {
    const auto score = [name, &query, &target] {
      const std::unique_ptr<parasail_matrix_t, decltype(&parasail_matrix_free)> matrix(
          parasail_matrix_create("ACGT", match, -mismatch), parasail_matrix_free);
      const std::unique_ptr<parasail_result_t, decltype(&parasail_result_free)> result(
          parasail_lookup_function(name)(query.data(), narrow<int>(query.size()), target.data(),
                                         narrow<int>(target.size()), gap_open + gap_extend, gap_extend,
                                         matrix.get()),
          parasail_result_free);
      return std::int64_t{parasail_result_get_score(result.get())};
    };
    kernels.push_back({.name = std::string("parasail ") + name, .score = score});
  }
  return kernels;
}

std::int64_t biwfa_global_score(const std::string& query, const std::string& target) {
  // Wavefronts need a match to cost nothing. These penalties rank alignments as the scores do.
  wfa::WFAlignerGapAffine aligner(2 * (match + mismatch), 2 * gap_open, 2 * gap_extend + match,
                                  wfa::WFAligner::Alignment, wfa::WFAligner::MemoryUltralow);
  aligner.setHeuristicNone();
  aligner.alignEnd2End(query.data(), narrow<int>(query.size()), target.data(), narrow<int>(target.size()));
  std::int64_t score = 0;
  char before = 'M';
  for (const char edit : aligner.getAlignmentCigar()) {
    if (edit == 'I' || edit == 'D') {
      score -= gap_extend + (edit == before ? 0 : gap_open);
    } else {
      score += edit == 'M' ? match : -mismatch;
    }
    before = edit;
  }
  return score;
}

}  // namespace headrace::bench
