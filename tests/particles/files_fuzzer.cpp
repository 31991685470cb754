// Whatever the bytes, each reader returns or throws InputError.
#include <cstdint>

#include "particles/formats/formats.hpp"
#include "particles/nbody/bodies.hpp"
#include "particles/system/checks.hpp"
#include "support/attempt.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::particles;
  using headrace::attempt;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto input = [&] { return headrace::io::Input::from_memory("file", bytes); };
  attempt([&] { check_system(read_system(input(), {.potential = "lj"}, {})); });
  attempt([&] {
    headrace::io::LineReader lines(input());
    read_prmtop(lines);
  });
  attempt([&] { read_tersoff(input()); });
  attempt([&] { read_amber_coordinates(input(), 3, true); });
  attempt([&] { read_bodies(input(), {}); });
  return 0;
}
