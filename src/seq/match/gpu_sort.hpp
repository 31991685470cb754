#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match {

/// Queues a sort of different occurrences in the GPU's memory. Where very many crowd into a short stretch of
/// the text it leaves those in any order, and without the memory for a copy it leaves all.
void try_to_sort(GpuExecutor& gpu, View<Occurrence> occurrences);

}  // namespace headrace::seq::match
