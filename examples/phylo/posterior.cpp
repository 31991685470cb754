// From an alignment to its consensus tree.
#include <iostream>

#include "headrace/phylo/run.hpp"

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: posterior ALIGNMENT OUTPUT\n";
    return 2;
  }
  namespace phylo = headrace::phylo;
  headrace::Context context;
  const phylo::Script script(arguments[1],
                             {.set = {"ngen=10000"}, .seed = 1, .model = "HKY+G", .output = arguments[2]});
  const phylo::RunReport report = phylo::run(context, script, {.overwrite = true});
  if (report.trees) {
    std::cout << phylo::consensus_newick(*report.trees) << '\n';
  }
}
