// Whatever the bytes, each reader returns or throws InputError.
#include <cstdint>

#include "mining/formats/readers.hpp"
#include "support/attempt.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headrace::mining;
  using headrace::attempt;
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto input = [&] { return headrace::io::Input::from_memory("file", bytes); };
  attempt([&] { read_table(input(), ".csv", {.missing = Missing::drop, .transpose = true}); });
  attempt([&] { read_table(input(), ".fvecs", {.label_column = "1"}); });
  attempt([&] { read_baskets(context.cpu(), input(), {}); });
  attempt([&] { Share::parse(bytes); });
  return 0;
}
