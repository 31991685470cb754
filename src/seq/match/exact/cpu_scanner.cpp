// Takes the text in blocks that stay in the first-level cache. For each group a pass lists the suspect places
// of the block, and these are then verified together, in steps without branches, so that their cache misses
// overlap.
#include <algorithm>
#include <array>

#include "headrace/core/integers.hpp"
#include "seq/match/exact/cpu_passes.hpp"
#include "seq/match/exact/scanners.hpp"
#include "seq/match/sort_occurrences.hpp"

namespace headrace::seq::match::exact {
namespace {

class CpuScanner final : public Scanner {
 public:
  CpuScanner(Context& worker, const Tables& tables)
      : cancellation_(worker.options().cancellation), tables_(&tables) {}

  void load(std::string_view text) override {
    text_ = {.bytes = reinterpret_cast<const std::uint8_t*>(text.data()),
             .size = narrow<std::int32_t>(text.size(), "the size of a text to scan")};
  }

  bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
            std::vector<Occurrence>& found) override {
    const Range wanted{.first = first, .last = last};
    found.clear();
    // A part that is followed by another is a whole number of the passes' steps long, so that none overlap.
    static_assert(pass_length % place_alignment == 0 && place_alignment % pass_step == 0);
    const std::int64_t origin = first_place(first, tables_->longest());
    for (std::int64_t block = origin; block < last; block += pass_length) {
      cancellation_.throw_if_requested();
      for (const Group& group : tables_->groups()) {
        const Range places = group.places(wanted);
        const Range part{.first = std::max(block, places.first),
                         .last = std::min(block + pass_length, places.last)};
        if (part.first < part.last && !verify(group, list_suspects(group, part), wanted, most, found)) {
          return false;
        }
      }
    }
    ensure_sorted(found, unsorted_);
    return true;
  }

 private:
  struct Suspect {
    std::uint32_t place;
    std::uint32_t hash;
    std::uint32_t entry;  // The next to try.
    std::uint32_t bucket_end;
  };

  struct Screened {
    std::uint32_t place;
    std::uint32_t entry;
  };

  int run_pass(const Group& group, Range part) {
    const auto count = static_cast<int>(round_up(part.last - part.first, pass_step));
    const std::uint8_t* bytes = text_.bytes + part.first;
    if (part.first + count + pass_margin > text_.size) {
      std::fill(std::copy(bytes, text_.bytes + text_.size, padded_.data()),
                padded_.data() + count + pass_margin, '\n');
      bytes = padded_.data();
    }
    switch (group.plan.method) {
      case Method::wu_manber:
        return wu_manber_pass(group, bytes, count, places_.data());
      case Method::bloom:
        return bloom_pass(group, bytes, count, places_.data());
      case Method::nibbles:
        return nibbles_pass(group, bytes, count, places_.data());
    }
    return 0;
  }

  /// Those of the pass whose buckets are not empty.
  std::span<Suspect> list_suspects(const Group& group, Range part) {
    const int count = run_pass(group, part);
    const std::uint32_t* const buckets = group.buckets.data();
    const int shift = group.bucket_shift;
    const GramHash gram = group.hash;
    const HostText text = text_;
    for (int index = 0; index < count; ++index) {
      const std::int64_t place = part.first + places_[index];
      const std::uint32_t hash = gram.at(text, place);
      suspects_[index] = {.place = static_cast<std::uint32_t>(place), .hash = hash};
      __builtin_prefetch(buckets + (hash >> shift));
    }
    std::size_t kept = 0;
    for (int index = 0; index < count; ++index) {
      Suspect suspect = suspects_[index];
      const std::uint32_t* const bucket = buckets + (suspect.hash >> shift);
      __builtin_prefetch(group.entries.data() + bucket[0]);
      suspect.entry = bucket[0];
      suspect.bucket_end = bucket[1];
      suspects_[kept] = suspect;
      kept += suspect.entry != suspect.bucket_end ? 1 : 0;
    }
    return {suspects_.data(), kept};
  }

  /// In each round every suspect is tried against one more entry of its bucket.
  bool verify(const Group& group, std::span<Suspect> suspects, Range wanted, std::int64_t most,
              std::vector<Occurrence>& found) {
    const GramTable table = group.table(tables_->patterns());
    const HostText text = text_;
    const auto report = [&](const Occurrence& occurrence) {
      found.push_back(occurrence);
      return std::ssize(found) <= most;
    };
    while (!suspects.empty()) {
      std::size_t screened = 0;
      std::size_t unfinished = 0;
      for (Suspect suspect : suspects) {
        screened_[screened] = {.place = suspect.place, .entry = suspect.entry};
        screened += table.screen(text, suspect.place, suspect.hash, suspect.entry, wanted) ? 1 : 0;
        ++suspect.entry;
        suspects[unfinished] = suspect;
        unfinished += suspect.entry != suspect.bucket_end ? 1 : 0;
      }
      for (const Screened& likely : std::span(screened_).first(screened)) {
        if (!table.confirm(text, likely.place, likely.entry, wanted, report)) {
          return false;
        }
      }
      suspects = suspects.first(unfinished);
      cancellation_.throw_if_requested();
    }
    return true;
  }

  Cancellation cancellation_;
  const Tables* tables_;
  HostText text_;
  std::vector<Occurrence> unsorted_;
  // Left uninitialised, since a small job touches little of them.
  std::array<std::uint8_t, pass_length + pass_margin> padded_;  // The text's last block.
  std::array<std::int32_t, pass_length + 1> places_;
  std::array<Suspect, pass_length> suspects_;
  std::array<Screened, pass_length> screened_;
};

}  // namespace

std::unique_ptr<Scanner> make_scanner(CpuExecutor& /*cpu*/, Context& worker, const Tables& tables) {
  return std::make_unique<CpuScanner>(worker, tables);
}

}  // namespace headrace::seq::match::exact
