// gdal_grid's algorithm strings.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/terrain/grid.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto weighting = headrace::terrain::GridAlgorithm::parse(std::string(data, data + size)).weighting;
    if (!(weighting.power >= 0 && weighting.radius1 >= 0 && weighting.max_points >= 0)) {
      std::abort();
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
