// Each of the module's own parsers gets the same bytes.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "headrace/flow/files.hpp"
#include "headrace/flow/shallow.hpp"
#include "headrace/flow/stencil.hpp"
#include "support/attempt.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace;
  const std::string bytes(data, data + size);
  const auto input = [&] { return io::Input::from_memory("input", bytes); };
  std::vector<std::string> notes;
  attempt([&] { flow::parse_stencil<float>(bytes, {"u", "v"}, 2); });
  attempt([&] { flow::read_array(input()); });
  attempt([&] { flow::read_series(input(), notes); });
  attempt([&] {
    thickness_of({{4, 4, 0, 4}, std::vector<double>(16)}, flow::read_geojson(input()), 1, "input", notes);
  });
  return 0;
}
