// What is searched for: a probe is a pattern on one strand. Probe 2p is pattern p, and 2p + 1 its reverse
// complement.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/find.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::finding {

/// An engine whose occurrences name probes. It shares them between the exact and the approximate engine.
class Probes final : public match::Engine {
 public:
  /// The patterns must have been checked, and outlive it.
  Probes(std::span<const Record> patterns, Alphabet alphabet, const FindOptions& options);

  std::int64_t reach() const override;
  Cost cost_per_byte() const override;
  std::unique_ptr<match::Scanner> make_scanner(Context& worker) const override;

  match::LetterRule rule() const { return rule_; }
  std::int64_t length(std::int32_t probe) const { return patterns_[probe / 2].length(); }
  /// Kept only if errors are allowed.
  std::string_view letters(std::int32_t probe) const {
    return probe % 2 == 0 ? patterns_[probe / 2].letters : complements_[probe / 2];
  }

  struct Part {
    std::unique_ptr<match::Engine> engine;
    std::vector<std::int32_t> probes;  ///< Of each of the engine's patterns, in rising order.
  };

 private:
  std::span<const Record> patterns_;
  match::LetterRule rule_;
  std::vector<std::string> complements_;
  std::vector<Part> parts_;
};

}  // namespace headrace::seq::finding
