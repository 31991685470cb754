// Whatever the bytes, each reader returns or throws InputError.
#include <cstdint>

#include "headrace/core/error.hpp"
#include "mining/formats/readers.hpp"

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
  using namespace headrace::mining;
  using headrace::io::Input;
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  attempt(bytes, [](Input input) {
    read_table(std::move(input), ".csv", {.missing = Missing::drop, .transpose = true});
  });
  attempt(bytes, [](Input input) { read_table(std::move(input), ".fvecs", {.label_column = "1"}); });
  attempt(bytes, [](Input input) { read_baskets(context.cpu(), std::move(input), {}); });
  attempt(bytes, [&](const Input& /*input*/) { Share::parse(bytes); });
  return 0;
}
