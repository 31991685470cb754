#include "headrace/seq/cigar.hpp"

namespace headrace::seq {

void append(Cigar& cigar, Edit edit, std::int64_t length) {
  if (!cigar.empty() && cigar.back().edit == edit) {
    cigar.back().length += length;
  } else if (length > 0) {
    cigar.push_back({.edit = edit, .length = length});
  }
}

std::string to_string(const Cigar& cigar) {
  std::string text;
  for (const EditRun& run : cigar) {
    text += std::to_string(run.length);
    text += static_cast<char>(run.edit);
  }
  return text;
}

std::int64_t count(const Cigar& cigar, Edit edit) {
  std::int64_t total = 0;
  for (const EditRun& run : cigar) {
    total += run.edit == edit ? run.length : 0;
  }
  return total;
}

std::int64_t columns(const Cigar& cigar) {
  std::int64_t total = 0;
  for (const EditRun& run : cigar) {
    total += run.length;
  }
  return total;
}

}  // namespace headrace::seq
