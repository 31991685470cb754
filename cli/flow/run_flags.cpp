#include "flow/run_flags.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<Precision, 2> precisions{{{"single", Precision::mixed}, {"double", Precision::full}}};
constexpr Choices<double, 5> time_units{{{"", 1}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}}};
constexpr Choices<double, 4> rate_units{
    {{"mm/h", 1e-3 / 3600}, {"mm/d", 1e-3 / 86400}, {"in/h", 0.0254 / 3600}, {"m/s", 1}}};

template <std::size_t Count>
std::optional<double> with_unit(std::string_view text, const Choices<double, Count>& units) {
  for (const Choice<double>& unit : units) {
    if (text.ends_with(unit.name)) {
      const std::optional<double> number =
          io::to_number<double>(io::trim(text.substr(0, text.size() - unit.name.size())));
      if (number && std::isfinite(*number) && *number >= 0) {
        return *number * unit.value;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

double parse_seconds(std::string_view text) {
  const std::optional<double> seconds = with_unit(text, time_units);
  if (!seconds) {
    throw InputError(fmt::format("'{}' is not a time of 0 or more, such as 90, 90s, 1.5min, 2h or 1d", text));
  }
  return *seconds;
}

std::optional<double> parse_rate(std::string_view text) {
  const std::optional<double> rate = with_unit(text, rate_units);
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
  const bool is_output = folder_flag == "--output";
  return {.title = "The run",
          .flags = {
              {.name = folder_flag,
               .letter = is_output ? 'o' : '\0',
               .value = "DIR",
               .help = is_output ? "The folder for the results, the series and the checkpoint"
                                 : "The folder for probes.csv and the checkpoint",
               .by_default = "none",
               .set = store(options_.folder)},
              {.name = "--resume",
               .help = "Go on from the folder's checkpoint. Only the end may have changed",
               .set = enable(options_.resume)},
              {.name = "--checkpoint-every",
               .value = "TIME",
               .help = "By the wall clock. There is also one at the end, and on Ctrl-C. 0 is for none at all",
               .by_default = "10min",
               .set = store(options_.checkpoint_seconds, parse_seconds)},
              {.name = "--precision",
               .value = "NAME",
               .help = "single or double",
               .by_default = usual_precision,
               .set = store(precision, one_of(precisions))},
              {.name = "--plot",
               .value = "FILE",
               .help = "Draw " + picture + ", as .png or .svg",
               .by_default = "none",
               .set = store(plot_)}}};
}

flow::RunOptions RunFlags::begin(Invocation& invocation, std::vector<std::filesystem::path> inputs) {
  if (plot_) {
    io::image_format_of(*plot_);
    if (std::error_code reported_later; has_folder() && !options_.resume) {
      std::filesystem::create_directories(options_.folder, reported_later);  // The plot may be within it.
    }
    plot_output_ = &invocation.open_output(*plot_, inputs);
  }
  options_.inputs = std::move(inputs);
  options_.on_warning = [&invocation](std::string_view message) { invocation.warn(message); };
  return options_;
}

void RunFlags::end(Invocation& invocation, const flow::RunReport& report,
                   const std::function<io::Figure()>& draw) const {
  invocation.begin_write();
  invocation.set_device(report.device);
  invocation.figures().add("steps", report.steps);
  invocation.figures().add("time", report.time);
  invocation.figures().add("updates_per_second", report.updates_per_second);
  if (plot_output_ != nullptr) {
    plot_output_->write(render(draw(), io::image_format_of(*plot_)));
  }
}

}  // namespace headrace::cli
