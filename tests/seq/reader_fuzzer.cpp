#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "headrace/seq/reader.hpp"
#include "seq/letters.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    auto input = headrace::io::Input::from_memory("fuzz", {data, data + size});
    if (!input.size()) {
      return -1;  // Compressed input has a fuzzer of its own.
    }
    for (const headrace::seq::Record& record : headrace::seq::read_sequences(std::move(input)).records) {
      const bool qualities_fit = record.quality.empty() || record.quality.size() == record.letters.size();
      if (record.name.empty() || !qualities_fit ||
          !std::ranges::all_of(record.letters, headrace::seq::is_residue)) {
        std::abort();
      }
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
