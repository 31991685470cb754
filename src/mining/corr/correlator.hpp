#pragma once

#include "headrace/mining/corr.hpp"
#include "mining/screen/finds.hpp"

namespace headrace::mining {

/// A table on one device, which any number of threads may screen if it is in one slab.
class Correlator {
 public:
  Correlator(Context& context, Executor& executor, const Matrix& table, bool allows_nan);

  bool is_whole() const { return slabs_.count() == 1; }

  struct Search {
    Matrix rows;
    std::int64_t first_column = 0;  ///< Of the table's rows.
    double least = 0;               ///< `take` may raise it.
    bool absolute = false;
    bool begins_narrow = false;
  };

  /// Gives `take` all pairs of the search's rows and the table's that reach the threshold, or whose r is NaN,
  /// and a few that fall just short. Each run is in order, and has later rows of the table than the run
  /// before. False ends the search.
  void search(Context& context, Executor& executor, Search& search,
              const std::function<bool(std::vector<Pair>&)>& take);

 private:
  Space space_;
  Slabs slabs_;
  bool allows_nan_;
};

/// Of two rows of a table on the host, from the columns that both have. It is NaN if either is constant
/// there.
double pairwise_r(const Matrix& table, const Pair& pair, Method method);

/// Ranks from 1, with their mean for ties. NaN stays.
void rank(std::span<double> values);

}  // namespace headrace::mining
