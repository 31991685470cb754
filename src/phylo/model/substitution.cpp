#include "phylo/model/substitution.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "phylo/model/protein_matrices.hpp"
#include "phylo/model/special_functions.hpp"

namespace headrace::phylo {
namespace {

int pairs_of(int states) {
  return states * (states - 1) / 2;
}

/// The exchange rates, and then the frequencies.
void gather_inputs(const Analysis& analysis, const Part& part, const State& state,
                   std::vector<double>& inputs) {
  const int pairs = pairs_of(part.states);
  inputs.assign(pairs, part.ordered ? 0 : 1);
  inputs.resize(pairs + part.states, 1);
  for (int from = 0; part.ordered && from + 1 < part.states; ++from) {
    inputs[pairs - pairs_of(part.states - from)] = 1;
  }
  for (const int parameter : analysis.divisions[part.division].parameters) {
    const std::vector<double>& value = state.values[parameter];
    const Kind kind = analysis.parameters[parameter].kind;
    if (kind == Kind::tratio) {
      inputs[1] = inputs[4] = value[0] / value[1];
    } else if (kind == Kind::revmat || kind == Kind::mixed_revmat) {
      std::copy_n(value.begin(), pairs, inputs.begin());
    } else if (kind == Kind::frequencies) {
      std::ranges::copy(value, inputs.begin() + pairs);
    } else if (kind == Kind::protein_matrix && value[0] > 0) {
      const auto matrix = static_cast<int>(value[0]);
      std::ranges::copy(protein_exchange_rates(matrix), inputs.begin());
      std::ranges::copy(protein_matrices()[matrix - 1].frequencies, inputs.begin() + pairs);
    }
  }
}

/// A reversible rate matrix is similar to a symmetric one, through the roots of the frequencies.
void decompose(std::span<const double> inputs, int states, ModelLayout layout, std::vector<double>& model) {
  const std::span<const double> given = inputs.last(states);
  const double sum = std::accumulate(given.begin(), given.end(), 0.0);
  model.assign(layout.rates(), 0);
  double* const frequencies = &model[ModelLayout::frequencies];
  std::array<double, most_states> roots{};
  for (int state = 0; state < states; ++state) {
    frequencies[state] = given[state] / sum;
    roots[state] = std::sqrt(frequencies[state]);
  }
  std::vector<double> storage(2 * states * states);
  const std::span<double> matrix = std::span(storage).first(states * states);
  const std::span<double> vectors = std::span(storage).last(states * states);
  double changes = 0;
  for (int from = 0, pair = 0; from < states; ++from) {
    for (int to = from + 1; to < states; ++to, ++pair) {
      matrix[from * states + to] = matrix[to * states + from] = inputs[pair] * roots[from] * roots[to];
      matrix[from * states + from] -= inputs[pair] * frequencies[to];
      matrix[to * states + to] -= inputs[pair] * frequencies[from];
      changes += 2 * inputs[pair] * frequencies[from] * frequencies[to];
    }
  }
  const std::span<double> values = std::span(model).subspan(layout.eigenvalues(), states);
  eigen_decompose(matrix, values, vectors);
  // That of the stationary distribution is 0, and any rounding in it would grow with a branch's length.
  *std::ranges::max_element(values) = 0;
  for (int index = 0; index < states; ++index) {
    values[index] = std::min(values[index] / changes, 0.0);
    for (int state = 0; state < states; ++state) {
      model[layout.left() + state * layout.width + index] = vectors[index * states + state] / roots[state];
      model[layout.right() + index * layout.width + state] = vectors[index * states + state] * roots[state];
    }
  }
}

}  // namespace

void ModelMaker::set_process(const Part& part, const State& state, std::vector<double>& model) {
  const ModelLayout layout{width_for(part.states), analysis_->categories_of(part)};
  gather_inputs(*analysis_, part, state, inputs_);
  if (inputs_ != last_inputs_) {
    decompose(inputs_, part.states, layout, last_process_);
    last_inputs_ = inputs_;
  }
  model.resize(layout.size());
  std::copy(last_process_.begin() + ModelLayout::frequencies, last_process_.end(),
            model.begin() + ModelLayout::frequencies);
}

void ModelMaker::set_rates(const Part& part, const State& state, std::vector<double>& model) {
  const ModelLayout layout{width_for(part.states), analysis_->categories_of(part)};
  const std::span<double> rates = std::span(model).subspan(layout.rates());
  std::ranges::fill(rates, 1.0);
  double pinvar = 0;
  double multiplier = 1;
  for (const int index : analysis_->divisions[part.division].parameters) {
    const Parameter& parameter = analysis_->parameters[index];
    const std::vector<double>& value = state.values[index];
    if (parameter.kind == Kind::shape) {
      if (value[0] != last_shape_ || last_rates_.size() != rates.size()) {
        last_shape_ = value[0];
        last_rates_.resize(rates.size());
        gamma_rates(last_shape_, last_rates_);
      }
      std::ranges::copy(last_rates_, rates.begin());
    } else if (parameter.kind == Kind::pinvar) {
      pinvar = value[0];
    } else if (parameter.kind == Kind::rate_shares) {
      const auto place =
          std::ranges::lower_bound(parameter.divisions, part.division) - parameter.divisions.begin();
      multiplier = value[place] / parameter.shares[place];
    }
  }
  model[ModelLayout::pinvar] = pinvar;
  for (double& rate : rates) {
    rate *= multiplier / (1 - pinvar);
  }
}

std::vector<std::string_view> protein_matrix_names() {
  std::vector<std::string_view> names{"poisson"};
  for (const ProteinMatrix& matrix : protein_matrices()) {
    names.push_back(matrix.name);
  }
  return names;
}

std::vector<double> protein_exchange_rates(int matrix) {
  std::vector<double> rates;
  for (int from = 0; from < 20; ++from) {
    for (int to = from + 1; to < 20; ++to) {
      rates.push_back(matrix == 0 ? 1 : protein_matrices()[matrix - 1].exchange[pairs_of(to) + from]);
    }
  }
  return rates;
}

}  // namespace headrace::phylo
