// Every format of points.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/io/points.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (bytes.find("\xB5/\xFD") != std::string::npos) {
    return -1;  // See text_fuzzer.cpp.
  }
  headrace::io::PointCloud cloud;
  try {
    read_points(headrace::io::Input::from_memory("fuzz", bytes),
                {.dimension = size % 3 == 0 ? 2 : 0, .skip_empty = size % 2 == 0}, cloud);
  } catch (const headrace::InputError&) {
    return 0;
  }
  if (!std::ranges::all_of(cloud.coordinates, [](double value) { return std::isfinite(value); }) ||
      (!cloud.coordinates.empty() && cloud.coordinates.size() % cloud.dimension != 0)) {
    std::abort();
  }
  return 0;
}
