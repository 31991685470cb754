// Trees whose nodes point to their parents. A link that is negative is the complement of the tree's number.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::terrain {

/// The link of tree 0, which has no root among the nodes.
inline constexpr std::int32_t outside = ~0;

/// Numbers the flagged roots from 1 in their order, and makes every link negative. Returns how many trees
/// there are, with tree 0. The passes grow with the logarithm of the longest path.
std::int32_t number_trees(CpuExecutor& device, View<const std::uint8_t> roots, View<std::int32_t> links);
std::int32_t number_trees(GpuExecutor& device, View<const std::uint8_t> roots, View<std::int32_t> links);

}  // namespace headrace::terrain
