// Clusters a table's rows, and finds the row that is most typical of each cluster.
#include <cstdio>
#include <exception>

#include "headrace/mining/kmeans.hpp"
#include "headrace/mining/knn.hpp"

int main(int count, char** arguments) try {
  using namespace headrace::mining;
  headrace::Context context;
  Table table = read_table(count > 1 ? arguments[1] : "-", {.columns = {"grams", "sugar", "acid"}});
  standardize(table, scaling_of(table));

  const KmeansResult clusters = kmeans(context, table.matrix(), {.clusters = 3, .restarts = 5});
  const Matrix centres(clusters.centres.data(), 3, table.columns);
  const Ranking typical = knn(context, table.matrix(), centres, {.neighbours = 1});
  for (int cluster = 0; cluster < 3; ++cluster) {
    std::printf("%d are like %s\n", static_cast<int>(clusters.sizes[cluster]),
                table.name_of(typical.rows[cluster]).c_str());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
