#include "phylo/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "phylo/model/protein_matrices.hpp"
#include "phylo/model/special_functions.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::test {
namespace {

using phylo::Kind;
using Vector = std::vector<long double>;
using Matrix = std::vector<Vector>;

struct Model {
  std::vector<double> exchange;
  std::vector<double> frequencies;
  std::vector<double> rates;
  double pinvar = 0;
  double multiplier = 1;
};

Model model_of(const phylo::Analysis& analysis, const phylo::Part& part, const phylo::State& state) {
  Model model{.frequencies = std::vector(part.states, 1.0),
              .rates = std::vector(analysis.categories_of(part), 1.0)};
  for (int from = 0; from < part.states; ++from) {
    for (int to = from + 1; to < part.states; ++to) {
      model.exchange.push_back(!part.ordered || to == from + 1 ? 1 : 0);
    }
  }
  for (const int index : analysis.divisions[part.division].parameters) {
    const phylo::Parameter& parameter = analysis.parameters[index];
    const std::vector<double>& value = state.values[index];
    if (parameter.kind == Kind::tratio) {
      model.exchange = {value[1], value[0], value[1], value[1], value[0], value[1]};
    } else if (parameter.kind == Kind::revmat || parameter.kind == Kind::mixed_revmat) {
      model.exchange = value;
    } else if (parameter.kind == Kind::frequencies) {
      model.frequencies = value;
    } else if (parameter.kind == Kind::shape) {
      phylo::gamma_rates(value[0], model.rates);
    } else if (parameter.kind == Kind::pinvar) {
      model.pinvar = value[0];
    } else if (parameter.kind == Kind::rate_shares) {
      const auto place = std::ranges::find(parameter.divisions, part.division) - parameter.divisions.begin();
      model.multiplier = value[place] / parameter.shares[place];
    } else if (const auto matrix = static_cast<int>(value[0]); matrix > 0) {
      model.exchange = phylo::protein_exchange_rates(matrix);
      std::ranges::copy(phylo::protein_matrices()[matrix - 1].frequencies, model.frequencies.begin());
    }
  }
  const double sum = std::reduce(model.frequencies.begin(), model.frequencies.end());
  for (double& frequency : model.frequencies) {
    frequency /= sum;
  }
  return model;
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result(left.size(), Vector(left.size()));
  for (std::size_t row = 0; row < left.size(); ++row) {
    for (std::size_t inner = 0; inner < left.size(); ++inner) {
      for (std::size_t column = 0; column < left.size(); ++column) {
        result[row][column] += left[row][inner] * right[inner][column];
      }
    }
  }
  return result;
}

/// Over a branch with so many changes expected.
Matrix transitions(const Model& model, long double changes) {
  const std::size_t states = model.frequencies.size();
  Matrix rates(states, Vector(states));
  for (std::size_t from = 0, pair = 0; from < states; ++from) {
    for (std::size_t to = from + 1; to < states; ++to, ++pair) {
      rates[from][to] = model.exchange[pair] * model.frequencies[to];
      rates[to][from] = model.exchange[pair] * model.frequencies[from];
    }
  }
  long double mean_rate = 0;
  long double highest_rate = 0;
  for (std::size_t from = 0; from < states; ++from) {
    rates[from][from] = -std::reduce(rates[from].begin(), rates[from].end());
    mean_rate -= model.frequencies[from] * rates[from][from];
    highest_rate = std::max(highest_rate, -rates[from][from]);
  }
  long double time = changes / mean_rate;
  int halvings = 0;
  for (; time * highest_rate > 0.05; ++halvings) {
    time /= 2;
  }
  Matrix sum(states, Vector(states));
  for (int order = 10; order >= 0; --order) {
    sum = product(sum, rates);
    for (std::size_t from = 0; from < states; ++from) {
      for (std::size_t to = 0; to < states; ++to) {
        sum[from][to] = sum[from][to] * time / (order + 1) + (from == to ? 1 : 0);
      }
    }
  }
  for (; halvings > 0; --halvings) {
    sum = product(sum, sum);
  }
  return sum;
}

struct Column {
  const phylo::Part* part;
  const phylo::Tree* tree;
  const std::vector<Matrix>* matrices;  ///< For each port.
  int pattern;

  bool allows(int taxon, int state) const {
    return (part->code_sets[part->codes[taxon * part->patterns() + pattern]] >> state & 1) != 0;
  }

  /// The chance of the tips beyond a port, for each state of its node.
  Vector beyond(int port) const {
    const int entry = tree->mate(port);
    Vector there(part->states);
    if (tree->is_tip(entry)) {
      for (int state = 0; state < part->states; ++state) {
        there[state] = allows(entry, state) ? 1 : 0;
      }
    } else {
      std::ranges::transform(beyond(tree->next(entry)), beyond(tree->next(tree->next(entry))), there.begin(),
                             std::multiplies());
    }
    Vector here;
    for (const Vector& row : (*matrices)[port]) {
      here.push_back(std::transform_reduce(row.begin(), row.end(), there.begin(), 0.0L));
    }
    return here;
  }
};

Vector pattern_chances(const phylo::Part& part, const Model& model, const phylo::Tree& tree) {
  Vector chances(part.patterns());
  for (const double rate : model.rates) {
    std::vector<Matrix> matrices;
    for (const double length : tree.lengths()) {
      matrices.push_back(transitions(model, length * rate * model.multiplier / (1 - model.pinvar)));
    }
    for (int pattern = 0; pattern < part.patterns(); ++pattern) {
      const Column column{&part, &tree, &matrices, pattern};
      const Vector rest = column.beyond(0);
      for (int state = 0; state < part.states; ++state) {
        bool all_allow = true;
        for (int taxon = 0; taxon < tree.taxa(); ++taxon) {
          all_allow = all_allow && column.allows(taxon, state);
        }
        chances[pattern] += model.frequencies[state] / static_cast<double>(model.rates.size()) *
                            ((column.allows(0, state) ? (1 - model.pinvar) * rest[state] : 0) +
                             (all_allow ? model.pinvar : 0));
      }
    }
  }
  return chances;
}

}  // namespace

double reference_lnl(const phylo::Analysis& analysis, const phylo::State& state) {
  long double lnl = 0;
  for (const phylo::Part& part : analysis.parts) {
    const phylo::Division& division = analysis.divisions[part.division];
    const Vector chances = pattern_chances(part, model_of(analysis, part, state), state.trees[division.tree]);
    if (part.unobservable) {
      lnl -= static_cast<long double>(division.characters) *
             std::log(1 - std::transform_reduce(chances.begin(), chances.end(), part.weights.begin(), 0.0L));
    }
    for (int pattern = 0; !part.unobservable && pattern < part.patterns(); ++pattern) {
      lnl += part.weights[pattern] * std::log(chances[pattern]);
    }
  }
  return static_cast<double>(lnl);
}

}  // namespace headrace::test
