#include "headrace/core/device.hpp"

#include <fmt/core.h>

#include <charconv>

#include "headrace/core/error.hpp"

namespace headrace {

Device Device::parse(std::string_view text) {
  if (text == "auto") {
    return {};
  }
  if (text == "cpu") {
    return cpu();
  }
  if (text == "gpu") {
    return gpu();
  }
  if (text == "gpu+cpu") {
    return gpu_and_cpu();
  }
  if (constexpr std::string_view prefix = "gpu:"; text.starts_with(prefix)) {
    const char* const end = text.data() + text.size();
    int index = 0;
    const auto [stop, error] = std::from_chars(text.data() + prefix.size(), end, index);
    if (error == std::errc() && stop == end && index >= 0) {
      return gpu(index);
    }
  }
  throw InputError(fmt::format("'{}' is not a device: use auto, cpu, gpu, gpu:N or gpu+cpu", text));
}

std::string to_string(Device device) {
  if (device.kind == Device::Kind::gpu) {
    return fmt::format("gpu:{}", device.index);
  }
  if (device.kind == Device::Kind::gpu_and_cpu) {
    return "gpu+cpu";
  }
  return device.kind == Device::Kind::cpu ? "cpu" : "auto";
}

}  // namespace headrace
