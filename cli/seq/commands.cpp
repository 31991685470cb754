#include "seq/commands.hpp"

#include "headrace/seq/assist.hpp"

namespace headrace::cli {

std::vector<CommandEntry> seq_commands() {
  return {
      {.name = "seq align",
       .summary = "Align DNA, RNA or protein sequences of any length, exactly",
       .example = "headrace seq align examples/seq/mt_human.fa examples/seq/mt_orang.fa",
       .make = make_seq_align,
       .assist = seq::assist},
      {.name = "seq search",
       .summary = "Search a protein or DNA database exactly, with no index",
       .example = "headrace seq search examples/seq/query.faa examples/seq/proteins.faa",
       .make = make_seq_search,
       .assist = seq::assist},
      {.name = "seq grep",
       .summary = "Print the lines that hold any of many strings, exactly or with errors",
       .example = "headrace seq grep -n -e GATTACA -e TTAGGG examples/seq/mt_human.fa",
       .make = make_seq_grep},
      {.name = "seq find",
       .summary = "Find patterns in sequences, exactly or within some errors",
       .example = "headrace seq find -p CAAACTGGGATTAGATACCC -k 2 examples/seq/mt_human.fa",
       .make = make_seq_find},
  };
}

}  // namespace headrace::cli
