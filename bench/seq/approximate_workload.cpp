#include "seq/approximate_workload.hpp"

#include <edlib.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <random>
#include <sstream>
#include <string_view>

#include "harness/program.hpp"

namespace headrace::bench {
namespace {

using seq::match::Occurrence;

constexpr std::int64_t spacing = 20'000;

/// Prints the seconds and the matches of each mode. The text is cut where no planted hit is, so that every
/// thread has work.
constexpr std::string_view sassy_script = R"(
import sys, time
try:
    import sassy
except ImportError:
    sys.exit()
errors, threads, piece = map(int, sys.argv[2:])
*patterns, text = open(sys.argv[1], "rb").read().split()
texts = [text[first : first + piece] for first in range(0, len(text), piece)]
searcher = sassy.Searcher("iupac", rc=False)
runs = [(searcher, "batch_patterns"), (searcher, "batch_texts"), (sassy.Searcher("dna", rc=False), "single")]
for searcher, mode in runs:
    start = time.perf_counter()
    matches = searcher.search_many(patterns, texts, errors, threads, mode)
    print(mode, time.perf_counter() - start, len(matches))
)";

std::string random_bases(std::mt19937_64& random, std::int64_t length) {
  constexpr int per_draw = 32;
  std::string bases(length + per_draw, 'A');
  for (char* next = bases.data(); next < bases.data() + length;) {
    std::uint64_t bits = random();
    for (int base = 0; base < per_draw; ++base, bits >>= 2) {
      *next++ = "ACGT"[bits % 4];
    }
  }
  bases.resize(length);
  return bases;
}

std::string with_errors(std::mt19937_64& random, std::string letters, int errors, seq::match::Metric metric) {
  for (int error = 0; error < errors; ++error) {
    const std::size_t place = random() % letters.size();
    const auto kind = metric == seq::match::Metric::edit ? random() % 3 : 0;
    letters.replace(place, kind == 1 ? 0 : 1, kind == 2 ? 0 : 1, "ACGT"[random() % 4]);
  }
  return letters;
}

std::vector<Occurrence> best_ends(const std::vector<Occurrence>& found, std::int32_t pattern,
                                  std::int64_t bases) {
  std::vector<Occurrence> best;
  for (auto occurrence = found.begin(); occurrence != found.end() && occurrence->end <= bases; ++occurrence) {
    if (occurrence->pattern == pattern && (best.empty() || occurrence->distance <= best.front().distance)) {
      std::erase_if(best, [&](const Occurrence& other) { return other.distance > occurrence->distance; });
      best.push_back(*occurrence);
    }
  }
  return best;
}

std::vector<Occurrence> edlib_ends(const ApproximateWorkload& work, std::int32_t pattern, int bases) {
  const EdlibAlignResult result =
      edlibAlign(work.patterns[pattern].data(), work.shape.length, work.text.data(), bases,
                 edlibNewAlignConfig(work.shape.errors, EDLIB_MODE_HW, EDLIB_TASK_DISTANCE, nullptr, 0));
  std::vector<Occurrence> ends;
  ends.reserve(result.numLocations);
  for (int index = 0; index < result.numLocations; ++index) {
    ends.push_back(
        {.end = result.endLocations[index] + 1, .pattern = pattern, .distance = result.editDistance});
  }
  edlibFreeAlignResult(result);
  return ends;
}

}  // namespace

ApproximateWorkload::ApproximateWorkload(const PatternShape& wanted, std::int64_t bases) : shape(wanted) {
  std::mt19937_64 random(1);
  for (int index = 0; index < shape.patterns; ++index) {
    patterns.push_back(random_bases(random, shape.length));
  }
  text = random_bases(random, bases);
  for (std::int64_t end = spacing; end <= bases; end += spacing) {
    const Occurrence hit{.end = static_cast<std::int32_t>(end),
                         .pattern = static_cast<std::int32_t>(random() % patterns.size()),
                         .distance = static_cast<std::int32_t>(random() % (shape.errors + 1))};
    const std::string copy = with_errors(random, patterns[hit.pattern], hit.distance, shape.metric);
    std::ranges::copy(copy, text.begin() + end - std::ssize(copy));
    planted.push_back(hit);
  }
}

double ApproximateWorkload::rate(std::int64_t bases, double seconds) const {
  return shape.patterns * static_cast<double>(bases) / seconds / 1e9;
}

void ApproximateWorkload::check(const std::vector<Occurrence>& found, std::int64_t bases) const {
  check_answer("the hits are out of order", std::ranges::is_sorted(found));
  check_answer("a planted hit is missing", std::ranges::all_of(planted, [&](const Occurrence& hit) {
                 const auto place =
                     std::ranges::lower_bound(found, Occurrence{.end = hit.end, .pattern = hit.pattern});
                 return hit.end > bases || (place != found.end() && *place <= hit);
               }));
}

Peer time_edlib(const Trial& trial, const ApproximateWorkload& work, const std::vector<Occurrence>& found) {
  constexpr int bases = 500'000;
  std::vector<std::vector<Occurrence>> ends(work.patterns.size());
  const double seconds = trial.time(
      [&] {
        for (std::int32_t pattern = 0; pattern < work.shape.patterns; ++pattern) {
          ends[pattern] = edlib_ends(work, pattern, bases);
        }
      },
      {.timed = 3, .warm_up = false});
  for (std::int32_t pattern = 0; pattern < work.shape.patterns; ++pattern) {
    check_answer("edlib finds other best ends", ends[pattern] == best_ends(found, pattern, bases));
  }
  return {.name = "edlib", .value = work.rate(bases, seconds)};
}

std::optional<Peer> time_sassy(const ApproximateWorkload& work, int threads) {
  const std::int64_t bases = std::min(std::int64_t{4'000'000} * threads, std::ssize(work.text));
  const ScratchFile input("sassy.txt");
  std::ofstream file(input.path());
  for (const std::string& pattern : work.patterns) {
    file << pattern << '\n';
  }
  file.write(work.text.data(), bases);
  file.close();
  std::istringstream lines(
      run_program({"python3", "-c", std::string(sassy_script), input.path(),
                   std::to_string(work.shape.errors), std::to_string(threads), std::to_string(5 * spacing)})
          .output);
  std::optional<Peer> best;
  std::string mode;
  double seconds = 0;
  for (std::int64_t matches = 0; lines >> mode >> seconds >> matches;) {
    check_answer("Sassy misses planted hits", matches >= bases / spacing);
    if (!best || work.rate(bases, seconds) > best->value) {
      best = Peer{.name = "Sassy " + mode, .value = work.rate(bases, seconds)};
    }
  }
  return best;
}

}  // namespace headrace::bench
