#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "seq/scoring/matrix_table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    auto input = headrace::io::Input::from_memory("fuzz", {data, data + size});
    if (!input.size()) {
      return -1;  // Compressed input has a fuzzer of its own.
    }
    const headrace::seq::LabelledScores matrix = headrace::seq::read_matrix_file(std::move(input));
    if (matrix.letters.empty() || matrix.scores.size() != matrix.letters.size() * matrix.letters.size()) {
      std::abort();
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
