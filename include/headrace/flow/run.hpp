// What all jobs on grids share: their folder, their series, and their ranks.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/no_result.hpp"
#include "headrace/io/run_options.hpp"
#include "headrace/io/table.hpp"

namespace headrace::flow {

using io::RunOptions;
using io::Table;
using io::to_csv;

struct RunReport {
  Device device = Device::cpu();
  std::int64_t steps = 0;         ///< Since the start, also if the run was resumed.
  double time = 0;                ///< That it has reached.
  double updates_per_second = 0;  ///< Cells times steps, over the time spent on the steps of this call.
};

/// The solution has ceased to be finite. The message says where and when, and what to try.
class BlowUp : public NoResult {
 public:
  using NoResult::NoResult;
};

/// On the ranks other than 0: does their share of each job, until they are dismissed.
void assist(Context& context);

}  // namespace headrace::flow
