#include "frame/simulation.hpp"

#include "frame/results.hpp"
#include "headrace/core/no_result.hpp"
#include "headrace/io/output.hpp"

namespace headrace::python {

Simulation::Simulation(const Keywords& keywords, const char* module)
    : module_(module),
      options_{keywords.has("output") ? keywords.path("output") : "", keywords.flag("resume"),
               keywords.number("checkpoint_every")},
      plot_(keywords.has("plot") ? keywords.path("plot") : "") {
  if (!plot_.empty()) {
    io::image_format_of(plot_);
  }
}

io::RunOptions Simulation::options() {
  options_.on_warning = [this](std::string_view message) { notes_.emplace_back(message); };
  return options_;
}

void Simulation::run(Session& session, const std::function<void(Context&)>& job,
                     const std::function<io::Figure(CpuExecutor&)>& draw) const {
  try {
    session.run(Session::unknown_seconds, [&](Context& context) {
      if (std::error_code reported_later; !plot_.empty() && !options_.folder.empty() && !options_.resume) {
        std::filesystem::create_directories(options_.folder, reported_later);  // The plot may be within it.
      }
      std::optional<io::Output> picture =
          plot_.empty() ? std::nullopt : std::optional<io::Output>(std::in_place, plot_);
      job(context);
      if (picture) {
        picture->write(render(draw(context.cpu()), io::image_format_of(plot_)));
        picture->commit();
      }
    });
  } catch (const NoResult& error) {
    PyErr_SetObject(nb::module_::import_(module_).attr("BlowUpError").ptr(), to_str(error.what()).ptr());
    throw nb::python_error();
  }
}

nb::dict Simulation::figures(std::int64_t steps, double time, Device device) const {
  nb::dict values;
  values["steps"] = steps;
  values["time"] = time;
  values["device"] = to_str(to_string(device));
  values["warnings"] = to_list(notes_);
  return values;
}

nb::dict to_columns(const io::Table& table) {
  nb::dict columns;
  for (const std::string& name : table.names) {
    columns[to_str(name)] = to_array(table.column(name));
  }
  return columns;
}

}  // namespace headrace::python
