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

namespace headrace::flow {

struct RunOptions {
  /// For results, series, snapshots and the checkpoint. It is made if need be. Empty: nothing is written.
  std::filesystem::path folder{};
  /// Goes on from the folder's checkpoint. Only the end of the run may have changed.
  bool resume = false;
  /// By the wall clock. There is also one at the end, and after a request to stop. 0: none at all.
  double checkpoint_seconds = 600;
  /// Files that must not be written over.
  std::vector<std::filesystem::path> inputs{};
  std::function<void(std::string_view)> on_warning{};
};

/// Numbers in named columns, row after row.
struct Table {
  std::vector<std::string> names{};
  std::vector<double> values{};

  std::int64_t rows() const { return names.empty() ? 0 : std::ssize(values) / std::ssize(names); }
  /// Throws InputError if there is none of that name.
  std::vector<double> column(std::string_view name) const;
};

/// With a line of names.
std::string to_csv(const Table& table);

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
