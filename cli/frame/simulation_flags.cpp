#include "frame/simulation_flags.hpp"

#include "frame/values.hpp"

namespace headrace::cli {

FlagGroup SimulationFlags::group(const std::string& folder_flag, const std::string& contents, Flag precision,
                                 const std::string& picture) {
  return {.title = "The run",
          .flags = {
              {.name = folder_flag,
               .letter = folder_flag == "--output" ? 'o' : '\0',
               .value = "DIR",
               .help = "The folder for " + contents + " and the checkpoint",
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
              std::move(precision),
              {.name = "--plot",
               .value = "FILE",
               .help = "Draw " + picture + ", as .png or .svg",
               .by_default = "none",
               .set = store(plot_)}}};
}

io::RunOptions SimulationFlags::begin(Invocation& invocation, std::vector<std::filesystem::path> inputs) {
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

void SimulationFlags::plot(const std::function<io::Figure()>& draw) const {
  if (plot_output_ != nullptr) {
    plot_output_->write(render(draw(), io::image_format_of(*plot_)));
  }
}

}  // namespace headrace::cli
