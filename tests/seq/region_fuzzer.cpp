#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/seq/region.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<headrace::seq::Record> records{{.name = "a", .letters = "ACGTACGTACGT"},
                                                          {.name = "a:1-2", .letters = "ACGT"},
                                                          {.name = "b"},
                                                          {.name = "c"},
                                                          {.name = "c"}};
  try {
    const headrace::seq::Region region = headrace::seq::find_region(std::string(data, data + size), records);
    if (region.begin < 0 || region.begin > region.end || region.end > records.at(region.record).length()) {
      std::abort();
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
