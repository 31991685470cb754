#pragma once

#include "headrace/core/cancellation.hpp"
#include "mining/itemsets/miners.hpp"

namespace headrace::mining {

/// The baskets of one item, as a bitmap for each other item that is frequent among them.
struct Projection {
  Item item = 0;
  std::int64_t support = 0;
  std::int64_t words = 0;
  std::vector<Item> items{};  ///< From the rarest on, but that those which another search adds come first.
  std::vector<std::int64_t> counts{};
  std::size_t others = 0;      ///< How many those are. They only tell whether a set is closed or maximal.
  std::vector<Item> in_all{};  ///< They need no bitmap.
  std::vector<std::uint64_t> bits{};
};

/// Finds all sets that have the item, and no other but these.
void search(CpuExecutor& cpu, const Projection& projection, const ItemsetOptions& options, Outlet& outlet);

}  // namespace headrace::mining
