#include "flow/run_flags.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "frame/values.hpp"
#include "headrace/io/quantity.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<Precision, 2> precisions{{{"single", Precision::mixed}, {"double", Precision::full}}};
}  // namespace

std::optional<double> parse_rate(std::string_view text) {
  std::optional<double> rate = io::to_quantity(
      text, {{"mm/h", 1e-3 / 3600}, {"mm/d", 1e-3 / 86400}, {"in/h", 0.0254 / 3600}, {"m/s", 1}});
  rate = rate >= 0 ? rate : std::nullopt;
  double number = 0;
  if (!rate && std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() &&
      !std::filesystem::exists(text)) {
    throw InputError(
        fmt::format("'{}' is no file, nor a rate of 0 or more with a unit: mm/h, mm/d, in/h or m/s", text));
  }
  return rate;
}

FlagGroup RunFlags::group(const std::string& picture, const std::string& usual_precision,
                          const std::string& folder_flag) {
  return SimulationFlags::group(folder_flag,
                                folder_flag == "--output" ? "the results, the series" : "probes.csv",
                                {.name = "--precision",
                                 .value = "NAME",
                                 .help = "single or double",
                                 .by_default = usual_precision,
                                 .set = store(precision, one_of(precisions))},
                                picture);
}

void RunFlags::end(Invocation& invocation, const flow::RunReport& report,
                   const std::function<io::Figure()>& draw) const {
  invocation.begin_write();
  invocation.set_device(report.device);
  invocation.figures().add("steps", report.steps);
  invocation.figures().add("time", report.time);
  invocation.figures().add("updates_per_second", report.updates_per_second);
  plot(draw);
}

}  // namespace headrace::cli
