// Whatever the bytes, each reader returns or throws InputError.
#include <cstdint>

#include "particles/formats/formats.hpp"
#include "particles/nbody/bodies.hpp"
#include "particles/system/checks.hpp"

namespace {

template <class Read>
void attempt(const std::string& bytes, const Read& read) {
  try {
    read(headrace::io::Input::from_memory("file", bytes));
  } catch (const headrace::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::particles;
  using headrace::io::Input;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  attempt(bytes, [](Input input) { check_system(read_system(std::move(input), {.potential = "lj"}, {})); });
  attempt(bytes, [](Input input) {
    headrace::io::LineReader lines(std::move(input));
    read_prmtop(lines);
  });
  attempt(bytes, [](Input input) { read_tersoff(std::move(input)); });
  attempt(bytes, [](Input input) { read_amber_coordinates(std::move(input), 3, true); });
  attempt(bytes, [](Input input) { read_bodies(std::move(input), {}); });
  return 0;
}
