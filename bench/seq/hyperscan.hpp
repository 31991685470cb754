#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::bench {

/// Counts the patterns' occurrences in a text with Hyperscan, on one thread. Empty in a build without that
/// library, which is for x86 alone.
std::function<std::int64_t(std::string_view)> hyperscan_counter(const std::vector<std::string>& patterns);

}  // namespace headrace::bench
