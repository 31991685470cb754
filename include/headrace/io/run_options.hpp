#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace headrace::io {

/// The files of a simulation.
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

}  // namespace headrace::io
