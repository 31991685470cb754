// Aligns a batch of pairs, through the C++ API.
#include <headrace/core/context.hpp>
#include <headrace/seq/align_pairs.hpp>

#include <iostream>
#include <vector>

int main() {
  namespace seq = headrace::seq;

  const std::vector<seq::SequencePair> pairs{{.query = "GATTACAGGCTC", .target = "GATTACTGGCTC"},
                                             {.query = "GATTACAGGCTC", .target = "GATACAGGCTC"}};
  headrace::Context context;
  for (const seq::Alignment& alignment : seq::align_pairs(context, pairs, {.mode = seq::Mode::global})) {
    std::cout << "score " << alignment.score << ": " << to_string(alignment.cigar) << '\n';
  }
}
