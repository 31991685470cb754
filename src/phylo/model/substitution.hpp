// From a chain's parameters to the numbers that make transition matrices.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/view.hpp"
#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// Kernels exist for these numbers of states. Those that a part lacks have zeros throughout.
inline int width_for(int states) {
  return states <= 4 ? 4 : (states <= 8 ? 8 : 20);
}

/// Where the numbers of one part's model lie in an array of doubles. Over a branch of length t in a category,
/// the transition matrix less the identity is  left * diag(expm1(eigenvalues * rate * t)) * right.
struct ModelLayout {
  int width;
  int categories;

  static constexpr int pinvar = 0;
  static constexpr int frequencies = 1;
  HEADRACE_HOST_DEVICE constexpr int eigenvalues() const { return frequencies + width; }
  HEADRACE_HOST_DEVICE constexpr int left() const { return eigenvalues() + width; }
  HEADRACE_HOST_DEVICE constexpr int right() const { return left() + width * width; }
  HEADRACE_HOST_DEVICE constexpr int rates() const { return right() + width * width; }
  HEADRACE_HOST_DEVICE constexpr int size() const { return rates() + categories; }
};

/// Makes models, and remembers the last rates and eigensystem, which linked divisions share.
class ModelMaker {
 public:
  explicit ModelMaker(const Analysis& analysis) : analysis_(&analysis) {}

  /// Sets what depends on the exchange rates and frequencies.
  void set_process(const Part& part, const State& state, std::vector<double>& model);
  /// Sets the rest.
  void set_rates(const Part& part, const State& state, std::vector<double>& model);

 private:
  const Analysis* analysis_;
  std::vector<double> inputs_;
  std::vector<double> last_inputs_;
  std::vector<double> last_process_;
  double last_shape_ = 0;
  std::vector<double> last_rates_;
};

/// Whether a parameter is one for `set_process`.
inline bool shapes_process(Kind kind) {
  return kind != Kind::shape && kind != Kind::pinvar && kind != Kind::rate_shares;
}

/// `poisson`, and then the names of protein_matrices().
std::vector<std::string_view> protein_matrix_names();

/// The exchange rates of one of those, by rows of the upper triangle.
std::vector<double> protein_exchange_rates(int matrix);

}  // namespace headrace::phylo
