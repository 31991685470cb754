#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/seq/hit_table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace seq = headrace::seq;
  const seq::HitSide side{.header = "a b", .length = 2, .end = 2, .letters = "AC"};
  std::string row;
  try {
    seq::HitTable(std::string(data, data + size))
        .append_row({.query = side, .target = side, .cigar = {{seq::Edit::match, 2}}},
                    seq::Alphabet::nucleotide, row);
  } catch (const headrace::InputError&) {
    return 0;
  }
  if (row.find('\n') != row.size() - 1) {
    std::abort();
  }
  return 0;
}
