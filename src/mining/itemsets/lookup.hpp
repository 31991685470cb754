#pragma once

#include <algorithm>
#include <bit>

#include "headrace/kernel/hash.hpp"
#include "headrace/mining/itemsets.hpp"

namespace headrace::mining {

/// Finds a list among many, which must outlive it.
class Lookup {
 public:
  explicit Lookup(const Lists& lists) : lists_(&lists), slots_(std::bit_ceil(2 * lists.starts.size()), -1) {
    for (std::int64_t list = 0; list < lists.size(); ++list) {
      slots_[slot_of(lists[list])] = list;
    }
  }

  /// -1 if it is not there.
  std::int64_t find(std::span<const Item> items) const { return slots_[slot_of(items)]; }

 private:
  std::size_t slot_of(std::span<const Item> items) const {
    std::uint64_t hash = 0;
    for (const Item item : items) {
      hash = (hash + item + 1) * 0x9e3779b97f4a7c15U;
    }
    std::size_t slot = kernel::mix_bits(hash) & (slots_.size() - 1);
    while (slots_[slot] >= 0 && !std::ranges::equal((*lists_)[slots_[slot]], items)) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  const Lists* lists_;
  std::vector<std::int64_t> slots_;
};

}  // namespace headrace::mining
