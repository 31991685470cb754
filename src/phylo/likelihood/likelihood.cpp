#include "phylo/likelihood/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace headrace::phylo {

Likelihood::Likelihood(const Analysis& analysis, int chain)
    : analysis_(&analysis),
      chain_(chain),
      maker_(analysis),
      walkers_(analysis.trees.size(), Walker(analysis.taxon_count())),
      parts_(analysis.parts.size()),
      divisions_(analysis.divisions.size()) {}

void Likelihood::add_task(Pending pending, Range branches, Range steps, Batch& batch) {
  const PartState& part = parts_[pending.part];
  const int parity = pending.has_new_model ? 1 - part.parity : part.parity;
  pending.task = static_cast<int>(batch.tasks.size());
  pending_.push_back(pending);
  batch.tasks.push_back({.chain = chain_,
                         .part = pending.part,
                         .parity = parity,
                         .model = part.models[parity].data(),
                         .is_new_model = pending.has_new_model,
                         .branches = branches,
                         .steps = steps});
}

void Likelihood::begin(const State& state, std::span<const int> roots, Batch& batch) {
  const std::size_t first = batch.tasks.size();
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    std::vector<double>& model = parts_[part].models[parts_[part].parity];
    maker_.set_process(analysis_->parts[part], state, model);
    maker_.set_rates(analysis_->parts[part], state, model);
  }
  for (int tree = 0; tree < std::ssize(walkers_); ++tree) {
    if (!roots.empty()) {
      walkers_[tree].set_root_of_proposal(roots[tree]);
    }
    propose_tree(state, tree, roots.empty(), batch);
  }
  for (Task& task : std::span(batch.tasks).subspan(first)) {
    task.is_new_model = true;
  }
}

void Likelihood::propose_tree(const State& state, int tree, bool recentre, Batch& batch) {
  Walker& walker = walkers_[tree];
  if (recentre) {
    walker.set_root_of_proposal(walker.middle_of(state.trees[tree]));
  }
  const bool reads_messages = walker.propose(state.trees[tree]);
  pending_trees_.push_back(tree);
  const std::vector<int>& divisions = analysis_->trees[tree].divisions;
  const bool any_refreshes = reads_messages && std::ranges::any_of(divisions, [&](int division) {
                               return parts_[analysis_->divisions[division].parts.front()].all_stale;
                             });
  const Range branches = walker.add_new_branches(batch);
  const Range refresh = any_refreshes ? walker.add_refresh(batch) : Range();
  const Range steps = walker.add_proposal(batch);
  for (const int division : divisions) {
    for (const int part : analysis_->divisions[division].parts) {
      const bool refreshes = any_refreshes && parts_[part].all_stale;
      add_task({.part = part, .refreshes = refreshes}, branches,
               refreshes ? Range{refresh.first, refresh.count + steps.count} : steps, batch);
    }
  }
}

void Likelihood::propose_parameter(const State& state, int parameter, Batch& batch) {
  const Parameter& changed = analysis_->parameters[parameter];
  int tree = -1;
  Range branches;
  Range steps;
  for (const int index : changed.divisions) {
    const Division& division = analysis_->divisions[index];
    if (division.tree != tree) {
      tree = division.tree;
      branches = walkers_[tree].add_all_branches(batch);
      steps = walkers_[tree].add_all_steps(batch);
    }
    for (const int part : division.parts) {
      std::vector<double>& model = parts_[part].models[1 - parts_[part].parity];
      model = parts_[part].models[parts_[part].parity];
      if (shapes_process(changed.kind)) {
        maker_.set_process(analysis_->parts[part], state, model);
      } else {
        maker_.set_rates(analysis_->parts[part], state, model);
      }
      add_task({.part = part, .has_new_model = true}, branches, steps, batch);
    }
  }
}

double Likelihood::finish(std::span<const double> results) {
  for (const Pending& pending : pending_) {
    const Part& part = analysis_->parts[pending.part];
    double& sum = divisions_[part.division];
    if (old_divisions_.empty() || old_divisions_.back().first != part.division) {
      old_divisions_.emplace_back(part.division, sum);
      sum = 0;
    }
    if (part.unobservable) {
      // On a tree of almost no length, what is left of the probability is rounding error.
      const double observable = 1 - results[pending.task];
      const auto characters = static_cast<double>(analysis_->divisions[part.division].characters);
      sum -= observable > 1e-6 ? characters * std::log(observable) : HUGE_VAL;
    } else {
      sum += results[pending.task];
    }
    parts_[pending.part].all_stale = parts_[pending.part].all_stale && !pending.refreshes;
  }
  return std::accumulate(divisions_.begin(), divisions_.end(), 0.0);
}

void Likelihood::accept() {
  for (const Pending& pending : pending_) {
    if (PartState& part = parts_[pending.part]; pending.has_new_model) {
      part.parity = 1 - part.parity;
      part.all_stale = true;
    }
  }
  for (const int tree : pending_trees_) {
    walkers_[tree].accept();
  }
  pending_.clear();
  pending_trees_.clear();
  old_divisions_.clear();
}

void Likelihood::reject() {
  for (const auto& [division, old] : old_divisions_) {
    divisions_[division] = old;
  }
  for (const int tree : pending_trees_) {
    walkers_[tree].reject();
  }
  pending_.clear();
  pending_trees_.clear();
  old_divisions_.clear();
}

std::vector<int> Likelihood::roots() const {
  std::vector<int> nodes(walkers_.size());
  std::ranges::transform(walkers_, nodes.begin(), &Walker::root);
  return nodes;
}

}  // namespace headrace::phylo
