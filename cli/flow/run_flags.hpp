// What the flow commands share: a folder with its checkpoint, a plot, and units.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::cli {

/// Seconds, or a number with `s`, `min`, `h` or `d`.
double parse_seconds(std::string_view text);
/// In metres a second, from a number with `mm/h`, `mm/d`, `in/h` or `m/s`. Nothing if the text begins with no
/// number.
std::optional<double> parse_rate(std::string_view text);

class RunFlags {
 public:
  std::optional<Precision> precision;

  /// The folder is `--output`, unless the command has another name for it.
  FlagGroup group(const std::string& picture, const std::string& usual_precision,
                  const std::string& folder_flag = "--output");
  bool has_folder() const { return !options_.folder.empty(); }
  bool has_plot() const { return plot_.has_value(); }

  /// Opens the plot.
  flow::RunOptions begin(Invocation& invocation, std::vector<std::filesystem::path> inputs);
  /// After the job: reports what all have, and draws the plot if it is wanted.
  void end(Invocation& invocation, const flow::RunReport& report,
           const std::function<io::Figure()>& draw) const;

 private:
  flow::RunOptions options_;
  std::optional<std::filesystem::path> plot_;
  io::Output* plot_output_ = nullptr;
};

}  // namespace headrace::cli
