// Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include <cstdint>

#include "headrace/core/view.hpp"

namespace headrace::kernel {

/// A one-to-one map in which each bit of the result depends on every bit given: the last step of SplitMix64.
HEADRACE_HOST_DEVICE constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

}  // namespace headrace::kernel
