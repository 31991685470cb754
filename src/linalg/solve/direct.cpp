// Sparse LDLT as a scheme of the solver.
#include <memory>
#include <vector>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/ldlt/ldlt.hpp"
#include "linalg/order/fill_reducing.hpp"
#include "linalg/order/levels.hpp"
#include "linalg/solve/scheme.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

std::vector<Index> order_for(CpuExecutor& cpu, const Pattern& graph, Ordering ordering) {
  if (ordering == Ordering::amd) {
    return minimum_degree_order(graph);
  }
  if (ordering == Ordering::metis) {
    return nested_dissection_order(graph);
  }
  if (ordering == Ordering::color) {
    return sort_by_level(cpu, graph, number_rows(cpu, graph, Numbering::colors).view()).rows.download();
  }
  return composed(cpu, {}, {}, graph.rows).download();
}

/// AMD is several times as quick as METIS, which is tried only if the factorisation would take longer than
/// it.
EliminationTree best_tree(Context& context, const Pattern& graph, Ordering& ordering) {
  const bool automatic = ordering == Ordering::automatic;
  ordering = automatic ? Ordering::amd : ordering;
  context.checkpoint("ordering", 0);
  EliminationTree tree = elimination_tree(graph, order_for(context.cpu(), graph, ordering));
  constexpr double metis_flops_an_entry = 30'000;
  if (automatic && tree.flops > metis_flops_an_entry * static_cast<double>(graph.entries())) {
    context.checkpoint("ordering", 0.2);
    if (EliminationTree other = elimination_tree(graph, nested_dissection_order(graph));
        other.flops < tree.flops) {
      ordering = Ordering::metis;
      return other;
    }
  }
  return tree;
}

template <Real T>
class DirectCorrector : public Corrector<T> {
 public:
  DirectCorrector(const LdltPlan& plan, Ldlt<T> ldlt)
      : executor_(plan.executor), order_(plan.order), ldlt_(std::move(ldlt)) {
    this->report = ldlt_.report;
  }

  Ending correct(View<T> r, View<T> d, const Goal& /*goal*/) override {
    apply(r, d);
    return Ending::reached;
  }

  void apply(View<const T> r, View<T> z) override {
    executor_->copy(z.data(), r.data(), bytes_of(r).size());
    kernel::dispatch(*executor_, [&](auto& device) {
      scale<T>(device, ldlt_.scales.data(), order_, z.data());
      ldlt_.factors->solve(z.data());
      scale<T>(device, ldlt_.scales.data(), order_, z.data());
    });
  }

 private:
  Executor* executor_;
  View<const Index> order_;
  Ldlt<T> ldlt_;
};

template <Real T>
class DirectScheme : public Scheme<T> {
 public:
  DirectScheme(Context& context, Executor& executor, AssemblyTree tree)
      : context_(&context),
        executor_(&executor),
        tree_(std::move(tree)),
        order_(resident(tree_.order)),
        nodes_(resident(tree_.nodes)),
        maps_(resident(tree_.maps)),
        entry_starts_(resident(tree_.entry_starts)),
        entry_rows_(resident(tree_.entry_rows)),
        entry_sources_(resident(tree_.entry_sources)),
        places_(kernel::dispatch(executor, [&](auto& device) { return inverse_of(device, order_.view()); })) {
    this->placement = {{places_.view()}, {places_.view()}};
  }

  std::unique_ptr<Corrector<T>> factor(const SparseView<T>& matrix, const Diagonal& diagonal) const override {
    const TreeView view{nodes_.view().data(), maps_.view().data(), entry_starts_.view().data(),
                        entry_rows_.view().data(), entry_sources_.view().data()};
    const LdltPlan plan{context_, executor_, &tree_, view, order_.view()};
    return std::make_unique<DirectCorrector<T>>(
        plan, factor_symmetric(plan, matrix, diagonal.positive == matrix.pattern.rows));
  }

 private:
  template <class Element>
  InputArray<Element> resident(const std::vector<Element>& host) const {
    return {*context_, *executor_, view_of(host), Memory::host};
  }

  Context* context_;
  Executor* executor_;
  AssemblyTree tree_;
  InputArray<Index> order_;
  InputArray<Node> nodes_;
  InputArray<Index> maps_;
  InputArray<Offset> entry_starts_;
  InputArray<Index> entry_rows_;
  InputArray<Offset> entry_sources_;
  Buffer<Index> places_;
};

}  // namespace

template <Real T>
std::unique_ptr<Scheme<T>> make_direct_scheme(const Problem<T>& problem, Plan& plan) {
  Context& context = *problem.context;
  const HostPattern pattern(context, problem.matrix.pattern, problem.matrix.memory);
  const OwnedPattern mirrored =
      problem.symmetry.of_pattern ? OwnedPattern() : with_mirror(context.cpu(), pattern.view());
  const Pattern graph = problem.symmetry.of_pattern ? pattern.view() : mirrored.view();
  const EliminationTree columns = best_tree(context, graph, plan.options.ordering);
  context.checkpoint("ordering", 0.9);
  AssemblyTree tree = assembly_tree(pattern.view(), graph, columns);

  const auto bytes = static_cast<double>(graph.entries()) * 24;
  Cost cost = cost_of_flops(columns.flops, bytes, tree.levels());
  cost.cpu_thread_seconds += 1e-8 * static_cast<double>(columns.entries);
  Executor& executor = problem.executor->on_gpu() ? *problem.executor : context.choose(cost);
  plan.device = executor.device();
  plan.levels = tree.levels();
  plan.factor_entries = columns.entries;
  plan.options.block = 1;
  plan.options.storage = Storage::csr;
  return std::make_unique<DirectScheme<T>>(context, executor, std::move(tree));
}

template std::unique_ptr<Scheme<float>> make_direct_scheme(const Problem<float>&, Plan&);
template std::unique_ptr<Scheme<double>> make_direct_scheme(const Problem<double>&, Plan&);

}  // namespace headrace::linalg
