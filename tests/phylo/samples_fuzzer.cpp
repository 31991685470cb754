// .p and .t files, through to their summaries and pictures.
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace phylo = headrace::phylo;
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});
  static const int file = memfd_create("samples", 0);
  if (std::string(data, data + size).find("\xB5/\xFD") != std::string::npos) {
    return -1;  // See tests/io/text_fuzzer.cpp.
  }
  if (ftruncate(file, 0) != 0 || std::cmp_not_equal(pwrite(file, data, size, 0), size)) {
    std::abort();
  }
  const std::vector<std::filesystem::path> runs(
      2, std::filesystem::path("/proc/self/fd") / std::to_string(file));
  const auto show = [](const auto& summary) {
    phylo::describe(summary);
    render(phylo::plot(summary), headrace::io::ImageFormat::svg);
  };
  try {
    if (size > 0 && (data[0] == '[' || data[0] == 'G')) {
      show(phylo::sump(context, runs));
    } else {
      show(phylo::sumt(context, runs, {.all_compatible = size % 2 == 0}));
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
