#include "headrace/flow/stencil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "flow/commands.hpp"
#include "flow/run_flags.hpp"
#include "frame/values.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/file_names.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<flow::Edge, 3> edges{{{"fixed", flow::Edge::fixed},
                                        {"periodic", flow::Edge::periodic},
                                        {"reflecting", flow::Edge::reflecting}}};

class StencilCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Gives every cell of an array its next value from its neighbours, again and again. The array is "
            "u, and u[0,1] "
            "is the next cell along its last axis. The result is .npy, or VTK if the output is named .vti. "
            "docs/flow/stencil.md has the whole language.",
        .arguments = {{"IN", "A .npy file with one to three axes",
                       [this](std::string_view text) { store(files_[0])(text); }}},
        .groups = {{.title = "The stencil", .flags = flags()},
                   run_.group("u at the end", "that of IN, or double", "--folder")},
        .examples = {
            "headrace flow stencil examples/flow/plate.npy --expr 'max(u, u[1,0])' --steps 9 --plot u.png"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (text_.empty()) {
      throw UsageError("--expr is required");
    }
    if (!invocation.options().output && !invocation.options().json && !run_.has_plot() &&
        !run_.has_folder()) {
      throw UsageError("the result is binary, so name a file for it with --output, or - for standard output");
    }
    if (!options_.probes.empty() && !run_.has_folder()) {
      throw UsageError("--probe writes probes.csv, and needs --folder");
    }
    output_ = invocation.options().output ? invocation.open_result(files_) : nullptr;
    options_.run = run_.begin(invocation, files_);
    std::vector<flow::Array> arrays;
    for (const std::filesystem::path& file : files_) {
      arrays.push_back(flow::read_array(io::Input(file, invocation.cancellation())));
      if (arrays.back().shape != arrays[0].shape) {
        throw InputError(fmt::format("{} has the shape ({}), and {} has ({})", file.string(),
                                     fmt::join(arrays.back().shape, ", "), files_[0].string(),
                                     fmt::join(arrays[0].shape, ", ")));
      }
    }
    const bool is_single =
        run_.precision ? run_.precision == Precision::mixed : arrays[0].values.index() == 0;
    is_single ? run_as<float>(invocation, arrays) : run_as<double>(invocation, arrays);
    return ExitStatus::done;
  }

 private:
  std::vector<Flag> flags() {
    const auto add_field = [this](std::string_view text) {
      const std::size_t sign = text.find('=');
      if (sign == std::string_view::npos) {
        throw InputError(fmt::format("'{}' is not NAME=FILE", text));
      }
      names_.emplace_back(text.substr(0, sign));
      store(files_.emplace_back())(text.substr(sign + 1));
    };
    const auto set_edges = [this](std::string_view text) {
      options_.edges.clear();
      std::ranges::transform(split_list(text), std::back_inserter(options_.edges), one_of(edges));
    };
    const auto add_probe = [this](std::string_view text) {
      std::ranges::transform(split_list(text), std::back_inserter(options_.probes.emplace_back()),
                             [](std::string_view index) { return parse_whole_number(index, 0, INT32_MAX); });
    };
    return {{.name = "--expr",
             .value = "TEXT",
             .help = "The next value of u, or statements such as 'k = 0.1; u = ...; v = ...'",
             .by_default = "required",
             .set = store(text_)},
            {.name = "--steps",
             .value = "N",
             .help = "How often",
             .by_default = "1",
             .set = store(options_.steps,
                          [](std::string_view text) { return parse_whole_number(text, 0, INT32_MAX); })},
            {.name = "--boundary",
             .value = "KIND,...",
             .help = "For all axes, or for each:\nfixed: cells within the radius of an edge keep their "
                     "values\nperiodic\n"
                     "reflecting: beyond an edge is the mirror image",
             .by_default = "fixed",
             .set = {set_edges, one_of(edges).names()}},
            {.name = "--field",
             .value = "NAME=FILE",
             .help = "A further array, which if it changes goes to OUT.NAME.npy. It may be repeated",
             .by_default = "none",
             .repeats = true,
             .set = add_field},
            {.name = "--probe",
             .value = "I,J,...",
             .help = "Record this cell. It may be repeated",
             .by_default = "none",
             .repeats = true,
             .set = add_probe},
            {.name = "--probe-every",
             .value = "N",
             .help = "Steps between those records",
             .by_default = "1",
             .set = store(options_.probe_every,
                          [](std::string_view text) { return parse_count(text, INT32_MAX); })}};
  }

  /// One for each field, or null.
  std::vector<io::Output*> open_outputs(Invocation& invocation, const std::vector<bool>& changes) const {
    std::vector<io::Output*> outputs(names_.size());
    outputs[0] = output_;
    for (std::size_t field = 1; field < names_.size() && output_ != nullptr; ++field) {
      if (!changes[field]) {
        continue;
      }
      std::filesystem::path path = io::without_compression(*invocation.options().output);
      if (std::error_code absent; path == "-" || std::filesystem::is_other(path, absent)) {
        throw UsageError(
            fmt::format("{} changes too, and goes to a file beside that of --output, which must name one",
                        names_[field]));
      }
      outputs[field] = &invocation.open_output(path.replace_extension(names_[field] + ".npy"), files_);
    }
    return outputs;
  }

  template <class T>
  void run_as(Invocation& invocation, std::vector<flow::Array>& arrays) {
    const flow::Stencil<T> rule =
        flow::parse_stencil<T>(text_, names_, static_cast<int>(arrays[0].shape.size()));
    const bool is_vtk = output_extension(invocation.options()) == ".vti";
    const std::vector<io::Output*> outputs =
        is_vtk ? std::vector<io::Output*>() : open_outputs(invocation, rule.changes);
    std::vector<std::vector<T>> values(arrays.size());
    flow::StencilFields<T> fields{arrays[0].shape, {}};
    for (std::size_t field = 0; field < arrays.size(); ++field) {
      values[field] = arrays[field].take<T>();
      fields.arrays.push_back(view_of(values[field]));
    }
    const flow::StencilReport report = flow::stencil(invocation.begin_compute(), rule, fields, options_);
    run_.end(invocation, report, [&] {
      return flow::draw_array<T>(invocation.cpu(), fields.shape, fields.arrays[0],
                                 fmt::format("u after {} steps", report.steps));
    });
    flow::Image image{.dimensions = static_cast<int>(fields.shape.size()), .time = report.time};
    std::copy(fields.shape.rbegin(), fields.shape.rend(), image.cells.begin());
    for (std::size_t field = 0; field < arrays.size(); ++field) {
      image.quantities.push_back({names_[field], {View<const T>(fields.arrays[field])}});
      if (!is_vtk && outputs[field] != nullptr) {
        flow::write_array<T>(*outputs[field], fields.shape, fields.arrays[field]);
      }
    }
    if (is_vtk) {
      flow::write_image(*output_, image);
    }
    invocation.figures().add("shape", fields.shape);
    invocation.figures().add("steps_per_pass", report.steps_per_pass);
    invocation.figures().add("cpu_share", report.device.kind == Device::Kind::cpu ? 1 : report.cpu_share);
  }

  std::vector<std::filesystem::path> files_ = std::vector<std::filesystem::path>(1);
  std::vector<std::string> names_{"u"};
  std::string text_;
  flow::StencilOptions options_;
  RunFlags run_;
  io::Output* output_ = nullptr;
};

}  // namespace

std::unique_ptr<Command> make_flow_stencil() {
  return std::make_unique<StencilCommand>();
}

}  // namespace headrace::cli
