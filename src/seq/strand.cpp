// The shorter sequence gives every k-mer of some windows, and the longer gives one at every few positions. A
// window that the two share is then met whatever its offset, though neither sequence is read in full.
#include "headrace/seq/strand.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t window_count = 128;
constexpr std::size_t window_length = 256;
constexpr std::size_t longest_stride = 61;  // A prime, so that it does not keep to one place in a codon.
constexpr std::uint8_t not_a_base = 4;

constexpr std::array<std::uint8_t, 256> base_codes = [] {
  std::array<std::uint8_t, 256> codes{};
  for (std::size_t byte = 0; byte < codes.size(); ++byte) {
    const char letter = upper_case(static_cast<char>(byte));
    const std::size_t code = std::string_view("ACGT").find(letter == 'U' ? 'T' : letter);
    codes[byte] = static_cast<std::uint8_t>(std::min<std::size_t>(code, not_a_base));
  }
  return codes;
}();

// Calls `visit(code, flipped)` on every stride-th k-mer. A k-mer and its reverse complement have one code,
// and `flipped` tells them apart.
template <class Visit>
void for_each_kmer(std::string_view letters, std::size_t k, std::size_t stride, Visit visit) {
  const std::uint64_t mask = (std::uint64_t{1} << (2 * k)) - 1;
  std::uint64_t forward = 0;
  std::uint64_t reverse = 0;
  std::size_t next = 0;
  std::size_t clean_from = 0;
  for (std::size_t start = 0; start + k <= letters.size(); start += stride) {
    for (next = std::max(next, start); next < start + k; ++next) {
      const std::uint64_t base = base_codes[static_cast<unsigned char>(letters[next])];
      clean_from = base == not_a_base ? next + 1 : clean_from;
      forward = ((forward << 2) | (base & 3)) & mask;
      reverse = (reverse >> 2) | ((~base & 3) << (2 * (k - 1)));
    }
    if (clean_from <= start && forward != reverse) {
      visit(std::min(forward, reverse), reverse < forward);
    }
  }
}

// Distinct k-mers only, so that a tandem repeat counts for little.
class SharedKmers {
 public:
  explicit SharedKmers(std::size_t capacity) : slots_(std::bit_ceil(4 * capacity)) {}

  void add_from_shorter(std::uint64_t code, bool flipped) {
    Slot& slot = find(code);
    slot.code = code;
    slot.in_shorter[flipped ? 1 : 0] = true;
  }

  void add_from_longer(std::uint64_t code, bool flipped) {
    Slot& slot = find(code);
    if (slot.used() && !std::exchange(slot.in_longer[flipped ? 1 : 0], true)) {
      same_strand_ += slot.in_shorter[flipped ? 1 : 0] ? 1 : 0;
      other_strand_ += slot.in_shorter[flipped ? 0 : 1] ? 1 : 0;
    }
  }

  bool favour_other_strand() const { return other_strand_ >= 10 + (4 * same_strand_); }

 private:
  struct Slot {
    std::uint64_t code = 0;
    std::array<bool, 2> in_shorter{};
    std::array<bool, 2> in_longer{};

    bool used() const { return in_shorter[0] || in_shorter[1]; }
  };

  Slot& find(std::uint64_t code) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    for (std::size_t index = (code * golden_ratio) >> 32;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (!slot.used() || slot.code == code) {
        return slot;
      }
    }
  }

  std::vector<Slot> slots_;
  std::int64_t same_strand_ = 0;
  std::int64_t other_strand_ = 0;
};

// Long enough that random sequences share a k-mer in fewer than one case in four.
std::size_t kmer_length(std::size_t indexed, std::size_t looked_up) {
  return std::clamp<std::size_t>((std::bit_width(indexed * looked_up) + 3) / 2, 10, 31);
}

}  // namespace

bool other_strand_fits_better(std::string_view query, std::string_view target) {
  const std::string_view shorter = query.size() <= target.size() ? query : target;
  const std::string_view longer = query.size() <= target.size() ? target : query;
  const std::size_t indexed = std::min(shorter.size(), window_count * window_length);
  const std::size_t stride =
      std::clamp<std::size_t>(std::min(longer.size() >> 16, shorter.size() >> 7), 1, longest_stride);
  const std::size_t k = kmer_length(indexed, longer.size() / stride);

  SharedKmers shared(indexed + window_length);
  const std::size_t spacing = std::max(window_length, shorter.size() / window_count);
  for (std::size_t start = 0; start < shorter.size(); start += spacing) {
    for_each_kmer(shorter.substr(start, window_length + k - 1), k, 1,
                  [&shared](std::uint64_t code, bool flipped) { shared.add_from_shorter(code, flipped); });
  }
  for_each_kmer(longer, k, stride,
                [&shared](std::uint64_t code, bool flipped) { shared.add_from_longer(code, flipped); });
  return shared.favour_other_strand();
}

}  // namespace headrace::seq
