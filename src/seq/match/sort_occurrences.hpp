#pragma once

#include <span>
#include <vector>

#include "seq/match/engine.hpp"

namespace headrace::seq::match {

/// Adds occurrences to the end of `sorted`, in order. Takes linear time unless most crowd into a few places.
void append_sorted(std::span<const Occurrence> unsorted, std::vector<Occurrence>& sorted);

/// Sorts them unless they are in order already. `scratch` is room that is kept for the next call.
void ensure_sorted(std::vector<Occurrence>& occurrences, std::vector<Occurrence>& scratch);

}  // namespace headrace::seq::match
