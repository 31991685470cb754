#include "seq/match/sort_occurrences.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace headrace::seq::match {

void append_sorted(std::span<const Occurrence> unsorted, std::vector<Occurrence>& sorted) {
  if (unsorted.empty()) {
    return;
  }
  // Deal them by their ends into about as many buckets as there are occurrences, then sort each bucket.
  const auto [lowest, highest] = std::ranges::minmax(unsorted, {}, &Occurrence::end);
  const std::int32_t origin = lowest.end;
  const auto spread = static_cast<std::size_t>(highest.end - origin);
  const auto shift = static_cast<int>(std::bit_width(spread / unsorted.size()));
  const auto bucket_of = [&](const Occurrence& occurrence) {
    return static_cast<std::size_t>(occurrence.end - origin) >> shift;
  };
  std::vector<std::size_t> places((spread >> shift) + 1);
  for (const Occurrence& occurrence : unsorted) {
    ++places[bucket_of(occurrence)];
  }
  std::size_t begin = sorted.size();
  std::exclusive_scan(places.begin(), places.end(), places.begin(), begin);
  sorted.resize(begin + unsorted.size());
  for (const Occurrence& occurrence : unsorted) {
    sorted[places[bucket_of(occurrence)]++] = occurrence;
  }
  for (const std::size_t end : places) {
    if (end - begin > 1) {
      std::sort(sorted.data() + begin, sorted.data() + end);
    }
    begin = end;
  }
}

void ensure_sorted(std::vector<Occurrence>& occurrences, std::vector<Occurrence>& scratch) {
  if (!std::ranges::is_sorted(occurrences)) {
    occurrences.swap(scratch);
    occurrences.clear();
    append_sorted(scratch, occurrences);
  }
}

}  // namespace headrace::seq::match
