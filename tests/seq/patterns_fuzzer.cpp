#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/seq/patterns.hpp"
#include "seq/letters.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace seq = headrace::seq;
  seq::SequenceFile file;
  try {
    file = seq::read_patterns(headrace::io::Input::from_memory("fuzz", std::string(data, data + size)));
  } catch (const headrace::InputError&) {
    return 0;
  }
  const auto is_sound = [](const seq::Record& pattern) {
    return !pattern.name.empty() && std::ranges::all_of(pattern.letters, seq::is_residue);
  };
  if (file.records.empty() || !std::ranges::all_of(file.records, is_sound)) {
    std::abort();
  }
  return 0;
}
