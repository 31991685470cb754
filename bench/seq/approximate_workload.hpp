// Random bases with planted hits, and other programs' speed on them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/trial.hpp"
#include "seq/match/engine.hpp"

namespace headrace::bench {

struct PatternShape {
  int patterns = 0;
  int length = 0;
  int errors = 0;
  seq::match::Metric metric = seq::match::Metric::edit;
};

/// The same on every machine. Every 20,000 bases end in a pattern with up to its errors.
struct ApproximateWorkload {
  ApproximateWorkload(const PatternShape& wanted, std::int64_t bases);

  /// Patterns times bases, in billions a second.
  double rate(std::int64_t bases, double seconds) const;
  /// Fails the benchmark unless each hit that was planted in the first bases is among these.
  void check(const std::vector<seq::match::Occurrence>& found, std::int64_t bases) const;

  PatternShape shape;
  std::vector<std::string> patterns;
  std::string text;
  std::vector<seq::match::Occurrence> planted;  ///< Their distances may be less.
};

/// On one thread and the text's start. Fails the benchmark unless each pattern's best ends are as in `found`.
Peer time_edlib(const Trial& trial, const ApproximateWorkload& work,
                const std::vector<seq::match::Occurrence>& found);

/// The fastest of its modes, on the text's start. Nothing without the Python package `sassy-rs`.
std::optional<Peer> time_sassy(const ApproximateWorkload& work, int threads);

}  // namespace headrace::bench
