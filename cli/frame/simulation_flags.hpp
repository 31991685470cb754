// What the commands that simulate share: a folder with its checkpoint, and a plot.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/run_options.hpp"

namespace headrace::cli {

class SimulationFlags {
 public:
  /// The folder is `--output`, unless the command has another name for it. It gets `contents` and the
  /// checkpoint.
  FlagGroup group(const std::string& folder_flag, const std::string& contents, Flag precision,
                  const std::string& picture);
  const std::filesystem::path& folder() const { return options_.folder; }
  bool has_folder() const { return !options_.folder.empty(); }
  bool has_plot() const { return plot_.has_value(); }

  /// Opens the plot.
  io::RunOptions begin(Invocation& invocation, std::vector<std::filesystem::path> inputs);
  /// Calls `draw` if the plot is wanted.
  void plot(const std::function<io::Figure()>& draw) const;

 private:
  io::RunOptions options_;
  std::optional<std::filesystem::path> plot_;
  io::Output* plot_output_ = nullptr;
};

}  // namespace headrace::cli
