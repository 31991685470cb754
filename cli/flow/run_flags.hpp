// What the flow commands share: their precision, their figures, and rates.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frame/simulation_flags.hpp"
#include "frame/values.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::cli {

/// In metres a second, from a number with `mm/h`, `mm/d`, `in/h` or `m/s`. Nothing if the text begins with no
/// number.
std::optional<double> parse_rate(std::string_view text);

class RunFlags : public SimulationFlags {
 public:
  std::optional<Precision> precision;

  /// The folder is `--output`, unless the command has another name for it.
  FlagGroup group(const std::string& picture, const std::string& usual_precision,
                  const std::string& folder_flag = "--output");
  /// After the job: reports what all have, and draws the plot if it is wanted.
  void end(Invocation& invocation, const flow::RunReport& report,
           const std::function<io::Figure()>& draw) const;
};

}  // namespace headrace::cli
