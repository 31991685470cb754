#pragma once

#include "headrace/mining/kmeans.hpp"
#include "mining/screen/finds.hpp"

namespace headrace::mining {

/// The rows on their device, for one run after another.
class Lloyd {
 public:
  Lloyd(Context& context, Executor& executor, const Matrix& rows, const KmeansOptions& options);
  KmeansResult run(const std::vector<double>& centres);

 private:
  Matrix centres() const;
  void assign(const Slabs::Slab& slab, const Slabs::Slab& centres);
  void add(const Slabs::Slab& slab);
  /// Returns the clusters' weights, and then 1 if any label changed.
  std::vector<double> pass(bool assigns, bool adds);
  std::vector<double> distances();
  /// False if no row can be spared.
  bool fill_empty(const std::vector<double>& weights);
  double mean_variance();
  double weighted_sum(const std::vector<double>& values) const;

  Context* context_;
  Executor* executor_;
  const KmeansOptions* options_;
  Matrix rows_;
  int clusters_;
  std::int64_t block_;
  Space space_;
  Buffer<std::int32_t> labels_;
  Buffer<double> weights_;
  Buffer<double> centres_;
  Buffer<double> sums_;
  Finds finds_;
  Slabs slabs_;
  double least_move_ = 0;
};

/// Greedy k-means++, as scikit-learn has it.
std::vector<double> draw_centres(Context& context, Executor& executor, const Matrix& rows,
                                 const KmeansOptions& options, int restart);

}  // namespace headrace::mining
