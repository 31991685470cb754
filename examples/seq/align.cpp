// Finds a short sequence in a longer one, through the C++ API.
#include <headrace/core/context.hpp>
#include <headrace/seq/align.hpp>

#include <iostream>

int main() {
  namespace seq = headrace::seq;

  headrace::Context context;
  const seq::Alignment alignment =
      seq::align(context, "GATTACAGGCTC", "CCCCGATTACTGGCTCCCCC", {.mode = seq::Mode::semiglobal});
  std::cout << "score " << alignment.score << " at " << alignment.target_begin << ": "
            << to_string(alignment.cigar) << '\n';
}
