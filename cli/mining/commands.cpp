#include "mining/commands.hpp"

#include "headrace/mining/corr.hpp"

namespace headrace::cli {

std::vector<CommandEntry> mining_commands() {
  return {
      {.name = "mining kmeans",
       .summary = "Cluster the rows of a table by k-means",
       .example = "headrace mining kmeans examples/mining/fruit.csv -k 3 --columns 3-5 --standardize",
       .make = make_mining_kmeans},
      {.name = "mining knn",
       .summary = "Find each query's exact nearest neighbours",
       .example = "headrace mining knn examples/mining/fruit.csv -k 2 --columns 3-5 --exclude-self",
       .make = make_mining_knn},
      {.name = "mining itemsets",
       .summary = "Find the items that are often in a basket together",
       .example = "headrace mining itemsets examples/mining/baskets.csv --min-support 15%",
       .make = make_mining_itemsets},
      {.name = "mining rules",
       .summary = "Find association rules among baskets",
       .example = "headrace mining rules examples/mining/baskets.csv --min-support 10% --min-confidence 70%",
       .make = make_mining_rules},
      {.name = "mining topk",
       .summary = "Find a table's best rows by weighted scores",
       .example = "headrace mining topk examples/mining/fruit.csv -k 3 --weights sugar=2,acid=-5",
       .make = make_mining_topk},
      {.name = "mining corr",
       .summary = "Find the pairs of rows that correlate",
       .example = "headrace mining corr examples/mining/genes.tsv --top 5",
       .make = make_mining_corr,
       .assist = mining::assist},
      {.name = "mining canopy",
       .summary = "Cluster genes by their abundance, as mgs-canopy does",
       .example = "headrace mining canopy examples/mining/genes.tsv --seed 1",
       .make = make_mining_canopy},
  };
}

}  // namespace headrace::cli
