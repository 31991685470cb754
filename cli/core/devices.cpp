#include "headrace/core/devices.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/commands.hpp"
#include "core/device_sheets.hpp"

namespace headrace::cli {
namespace {

class Devices : public Command {
 public:
  Usage usage() override {
    return {.description =
                "Describes the CPU and each GPU. When a GPU cannot be used it says why and what to do, and "
                "that is no error unless --device names it. --device cpu and --device gpu:N describe that "
                "device alone.",
            .groups = {{.title = "Flags",
                        .flags = {{.name = "--measure",
                                   .help = "Also time each device's bandwidths and arithmetic rates, for "
                                           "about a second",
                                   .set = enable(measure_)}}}}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* output = invocation.open_result({});
    Context& context = invocation.begin_compute();
    const Device device = context.options().device;
    if (device.kind != Device::Kind::gpu) {
      add_cpu(context, invocation.figures());
    }
    if (device.kind != Device::Kind::cpu) {
      add_gpus(context, invocation.figures());
    }
    if (device.needs_gpu()) {
      invocation.set_device(device);
    }
    invocation.begin_write();
    if (output != nullptr) {
      output->write(text_);
    }
    return ExitStatus::done;
  }

 private:
  void add_cpu(Context& context, Figures& figures) {
    const auto rates = measure_ ? std::optional(measure_cpu(context)) : std::nullopt;
    figures.add("cpu", take(cpu_sheet(describe_cpu(), rates)));
  }

  void add_gpus(const Context& context, Figures& figures) {
    const Device device = context.options().device;
    const GpuSurvey survey = survey_gpus();
    figures.add("cuda", take(cuda_sheet(survey)));
    std::vector<Figures> gpus;
    for (const GpuInfo& gpu : survey.gpus) {
      if (device.kind != Device::Kind::gpu || device.index == gpu.index) {
        gpus.push_back(take(gpu_sheet(gpu, rates_of(gpu, context.options()))));
      }
    }
    figures.add("gpus", std::move(gpus));
  }

  std::optional<GpuRates> rates_of(const GpuInfo& gpu, ContextOptions options) const {
    if (!measure_ || gpu.problem) {
      return std::nullopt;
    }
    options.device = Device::gpu(gpu.index);
    Context context(std::move(options));
    return measure_gpu(context);
  }

  // Keeps the sheet's text as a paragraph, and gives its figures.
  Figures take(Sheet sheet) {
    text_ += text_.empty() ? sheet.text : '\n' + sheet.text;
    return std::move(sheet.figures);
  }

  bool measure_ = false;
  std::string text_;
};

}  // namespace

std::unique_ptr<Command> make_devices() {
  return std::make_unique<Devices>();
}

}  // namespace headrace::cli
