#include "seq/find/probes.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "seq/match/letter_match.hpp"

namespace headrace::seq::finding {
namespace {

using match::LetterRule;
using match::Occurrence;

constexpr int most_spellings = 64;

/// The patterns for one engine.
struct PatternList {
  std::vector<std::string> letters;
  std::vector<std::int32_t> probes;

  void add(std::string spelling, std::int32_t probe) {
    letters.push_back(std::move(spelling));
    probes.push_back(probe);
  }
};

/// How many strings of bases the letters stand for, or more than `most_spellings`. An N also matches what is
/// no base, which no such string does.
int count_spellings(std::string_view letters) {
  int spellings = 1;
  for (const char letter : letters) {
    if (const unsigned bases = match::bases_of(letter); !match::is_one_base(bases)) {
      spellings = bases == match::all_bases ? most_spellings + 1
                                            : std::min(spellings * std::popcount(bases), most_spellings + 1);
    }
  }
  return spellings;
}

void add_spellings(std::string& letters, std::size_t from, std::int32_t probe, PatternList& list) {
  while (from < letters.size() && match::is_one_base(match::bases_of(letters[from]))) {
    ++from;
  }
  if (from == letters.size()) {
    list.add(letters, probe);
    return;
  }
  const char letter = letters[from];
  for (unsigned bases = match::bases_of(letter); bases != 0; bases &= bases - 1) {
    letters[from] = match::iupac_letters[std::size_t{1} << std::countr_zero(bases)];
    add_spellings(letters, from + 1, probe, list);
  }
  letters[from] = letter;
}

match::ExactMethod exact_method(FindAlgorithm algorithm) {
  if (algorithm == FindAlgorithm::wu_manber) {
    return match::ExactMethod::wu_manber;
  }
  return algorithm == FindAlgorithm::filter ? match::ExactMethod::filter : match::ExactMethod::fastest;
}

match::ApproximateMethod approximate_method(FindAlgorithm algorithm) {
  if (algorithm == FindAlgorithm::myers) {
    return match::ApproximateMethod::myers;
  }
  return algorithm == FindAlgorithm::filter ? match::ApproximateMethod::filter
                                            : match::ApproximateMethod::fastest;
}

class ProbeScanner final : public match::Scanner {
 public:
  ProbeScanner(std::span<const Probes::Part> parts, Context& worker) : parts_(parts) {
    for (const Probes::Part& part : parts) {
      scanners_.push_back(part.engine->make_scanner(worker));
    }
  }

  void load(std::string_view text) override {
    for (const auto& scanner : scanners_) {
      scanner->load(text);
    }
  }

  bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
            std::vector<Occurrence>& found) override {
    found.clear();
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const auto earlier = std::ssize(found);
      if (!scanners_[index]->scan(first, last, most - earlier, of_part_)) {
        return false;
      }
      for (Occurrence occurrence : of_part_) {
        occurrence.pattern = parts_[index].probes[occurrence.pattern];
        found.push_back(occurrence);
      }
      std::inplace_merge(found.begin(), found.begin() + earlier, found.end());
    }
    return true;
  }

 private:
  std::span<const Probes::Part> parts_;
  std::vector<std::unique_ptr<match::Scanner>> scanners_;
  std::vector<Occurrence> of_part_;
};

}  // namespace

Probes::Probes(std::span<const Record> patterns, Alphabet alphabet, const FindOptions& options)
    : patterns_(patterns),
      rule_(alphabet == Alphabet::nucleotide ? LetterRule::nucleotide : LetterRule::ignore_case) {
  const bool forward = options.strand != FindStrand::reverse;
  const bool reverse = options.strand != FindStrand::forward && alphabet == Alphabet::nucleotide;
  const bool exact_allowed = options.errors == 0 && options.algorithm != FindAlgorithm::myers;
  PatternList exact;
  PatternList approximate;
  (exact_allowed ? exact : approximate).letters.reserve(patterns.size() * (forward && reverse ? 2 : 1));
  const auto add = [&](std::string letters, std::int32_t probe, int spellings) {
    if (!exact_allowed || spellings > most_spellings) {
      approximate.add(std::move(letters), probe);
    } else if (spellings == 1) {
      exact.add(std::move(letters), probe);
    } else {
      add_spellings(letters, 0, probe, exact);
    }
  };
  for (std::int32_t index = 0; index < std::ssize(patterns); ++index) {
    const std::string& letters = patterns[index].letters;
    const int spellings = rule_ == LetterRule::nucleotide ? count_spellings(letters) : 1;
    if (forward) {
      add(letters, 2 * index, spellings);
    }
    if (reverse) {
      add(reverse_complement(letters), 2 * index + 1, spellings);
    }
    if (reverse && options.errors > 0) {
      complements_.push_back(approximate.letters.back());
    }
  }
  if (!exact.probes.empty()) {
    parts_.push_back(
        {make_exact_engine(exact.letters, rule_, exact_method(options.algorithm)), std::move(exact.probes)});
  }
  if (!approximate.probes.empty()) {
    const match::Metric metric = options.hamming ? match::Metric::hamming : match::Metric::edit;
    parts_.push_back({make_approximate_engine(approximate.letters, rule_, metric, options.errors,
                                              approximate_method(options.algorithm)),
                      std::move(approximate.probes)});
  }
}

std::int64_t Probes::reach() const {
  return std::max(parts_.front().engine->reach(), parts_.back().engine->reach());
}

Cost Probes::cost_per_byte() const {
  Cost sum;
  for (const Part& part : parts_) {
    const Cost cost = part.engine->cost_per_byte();
    sum.cpu_thread_seconds += cost.cpu_thread_seconds;
    sum.gpu_seconds += cost.gpu_seconds;
  }
  return sum;
}

std::unique_ptr<match::Scanner> Probes::make_scanner(Context& worker) const {
  return std::make_unique<ProbeScanner>(parts_, worker);
}

}  // namespace headrace::seq::finding
