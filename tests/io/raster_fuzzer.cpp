// GeoTIFF and ESRI ASCII.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <variant>

#include "headrace/core/context.hpp"
#include "headrace/core/error.hpp"
#include "headrace/io/raster.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});
  const std::string bytes(data, data + size);
  if (bytes.find("\xB5/\xFD") != std::string::npos) {
    return -1;  // See text_fuzzer.cpp.
  }
  try {
    const headrace::io::Raster raster =
        read_raster(context.cpu(), headrace::io::Input::from_memory("fuzz", bytes), 1 << 16);
    if (std::visit([](const auto& cells) { return cells.view().size(); }, raster.cells) !=
        raster.layout.cells()) {
      std::abort();
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
