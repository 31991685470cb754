#pragma once

#include <memory>

#include "headrace/core/context.hpp"
#include "seq/match/engine.hpp"
#include "seq/match/exact/tables.hpp"

namespace headrace::seq::match::exact {

/// The executor is the worker's. The tables and the worker must outlive the scanner.
std::unique_ptr<Scanner> make_scanner(CpuExecutor& cpu, Context& worker, const Tables& tables);
std::unique_ptr<Scanner> make_scanner(GpuExecutor& gpu, Context& worker, const Tables& tables);

}  // namespace headrace::seq::match::exact
