// Finds a degenerate primer on both strands, with up to one error, through the C++ API.
#include <headrace/core/context.hpp>
#include <headrace/seq/find.hpp>

#include <iostream>
#include <vector>

int main() {
  namespace seq = headrace::seq;

  const std::vector<seq::Record> primers{{.name = "primer", .letters = "GATTACRGGCTC"}};
  const std::vector<seq::Record> reads{{.name = "read", .letters = "CCCCGATTACTGGCTCCCCCCGAGCCTGTAATCAA"}};
  headrace::Context context;
  for (const seq::Match& match : seq::find(context, primers, reads, {.errors = 1})) {
    std::cout << reads[match.record].name << " at " << match.begin << " to " << match.end << " on "
              << (match.reverse ? '-' : '+') << ", distance " << match.distance << '\n';
  }
}
