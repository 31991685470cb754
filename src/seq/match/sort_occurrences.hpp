#pragma once

#include <span>
#include <vector>

#include "seq/match/engine.hpp"

namespace headrace::seq::match {

/// Adds occurrences to the end of `sorted`, in order. Takes linear time unless most crowd into a few places.
void append_sorted(std::span<const Occurrence> unsorted, std::vector<Occurrence>& sorted);

}  // namespace headrace::seq::match
