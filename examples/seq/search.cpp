// Searches a few proteins through the C++ API. For a file, give a SequenceReader in place of the RecordList.
#include <headrace/core/context.hpp>
#include <headrace/seq/search.hpp>

#include <iostream>
#include <vector>

int main() {
  namespace seq = headrace::seq;

  const std::vector<seq::Record> queries{
      {.name = "human", .letters = "MVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFF"}};
  const std::vector<seq::Record> proteins{
      {.name = "insulin", .letters = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLV"},
      {.name = "mouse", .letters = "MVHLTDAEKAAVSCLWGKVNSDEVGGEALGRLLVVYPWTQRYF"}};
  seq::RecordList database(proteins);
  headrace::Context context;
  for (const seq::Hit& hit : seq::search(context, queries, database, {.max_evalue = 1e-5})) {
    std::cout << hit.target.header << " scores " << hit.score << ": " << to_string(hit.cigar) << '\n';
  }
}
