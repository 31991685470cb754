// The Krylov methods as a scheme of the solver. With an incomplete factorisation the whole system is permuted
// into the order of its levels, so that an iteration permutes nothing.
#include <fmt/core.h>

#include <optional>

#include "headrace/core/reduce.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "linalg/order/fill_reducing.hpp"
#include "linalg/order/matching.hpp"
#include "linalg/solve/scheme.hpp"
#include "linalg/solve/vectors.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

/// What the scheme has made of the pattern.
struct Arrangement {
  Buffer<Index> row_places;
  Buffer<Index> column_places;
  OwnedPattern permuted;
  OwnedPattern blocks;
  Pattern pattern;  ///< The permuted one, or else the problem's.
  Layout layout;
  std::optional<Schedule> schedule;
};

bool is_incomplete(Preconditioner preconditioner) {
  return preconditioner == Preconditioner::ic0 || preconditioner == Preconditioner::ilu0;
}

template <class Device>
std::int64_t count_levels(Device& device, const Pattern& pattern) {
  return reduce(device, number_rows(device, pattern, Numbering::levels).view(), Operation::max) + 1;
}

/// The rows of a symmetric pattern in the order asked for, and then by level, which changes no dependence.
template <class Device>
LevelOrder order_by_level(Context& context, Device& device, const Pattern& graph, Ordering ordering) {
  if (ordering == Ordering::natural || ordering == Ordering::color) {
    const Numbering numbering = ordering == Ordering::color ? Numbering::colors : Numbering::levels;
    return sort_by_level(device, graph, number_rows(device, graph, numbering).view());
  }
  const HostPattern host(context, graph, memory_of(device));
  const std::vector<Index> listed =
      ordering == Ordering::amd ? minimum_degree_order(host.view()) : nested_dissection_order(host.view());
  const Buffer<Index> first(device, view_of(listed));
  const OwnedPattern reordered =
      rearranged(device, graph, first.view(), {inverse_of(device, first.view()).view()});
  LevelOrder order = order_by_level(context, device, reordered.view(), Ordering::natural);
  order.rows = composed(device, {first.view()}, {order.rows.view()}, graph.rows);
  return order;
}

/// `matched` is the order of the rows that the arrangement's pattern has already.
template <Real T, class Device>
void arrange_by_level(const Problem<T>& problem, Device& device, Mapping matched, Plan& plan,
                      Arrangement& made) {
  const int block = plan.options.block;
  const bool symmetric = problem.symmetry.of_pattern && !plan.matched;
  LevelOrder order;
  {
    const OwnedPattern blocks = block > 1 ? blocks_of(device, made.pattern, block) : OwnedPattern();
    const Pattern coarse = block > 1 ? blocks.view() : made.pattern;
    const OwnedPattern mirrored = symmetric ? OwnedPattern() : with_mirror(device, coarse);
    order =
        order_by_level(*problem.context, device, symmetric ? coarse : mirrored.view(), plan.options.ordering);
  }
  const Buffer<Index> columns = composed(device, {}, {order.rows.view()}, order.rows.size(), block);
  const Buffer<Index> rows = composed(device, matched, {columns.view()}, columns.size());
  made.column_places = inverse_of(device, columns.view());
  made.row_places = inverse_of(device, rows.view());
  made.permuted = rearranged(device, problem.matrix.pattern, rows.view(), {made.column_places.view()});
  made.pattern = made.permuted.view();
  if (block > 1) {
    made.blocks = blocks_of(device, made.pattern, block);
  }
  const Pattern blocks = block > 1 ? made.blocks.view() : made.pattern;
  plan.levels = symmetric ? order.groups.back().level + 1 : count_levels(device, blocks);
  made.schedule = make_schedule(device, blocks, block, std::move(order.groups));
}

/// Whole blocks give the factors that single entries give, with fewer levels and fewer indices.
template <class Device>
int block_of_factors(Device& device, const Pattern& pattern, const AnalysisOptions& options,
                     bool has_zero_pivots) {
  if (options.block > 1 && pattern.rows % options.block != 0) {
    throw InputError(
        fmt::format("the matrix's {} rows are no whole number of blocks of {}", pattern.rows, options.block));
  }
  if (options.block > 0 || options.ordering != Ordering::automatic || has_zero_pivots) {
    return std::max(options.block, 1);
  }
  constexpr double nearly_full = 0.99;
  const int found = best_block(device, pattern, nearly_full);
  return pattern.rows % found == 0 ? found : 1;
}

/// False if the pattern makes the matrix singular.
template <Real T, class Device>
bool arrange(const Problem<T>& problem, Device& device, Plan& plan, Arrangement& made) {
  AnalysisOptions& options = plan.options;
  made.pattern = problem.matrix.pattern;
  const int given_block = options.block;
  const bool incomplete = is_incomplete(options.preconditioner);
  options.block = incomplete ? block_of_factors(device, made.pattern, options, problem.diagonal.zero > 0) : 1;
  if (!incomplete || options.ordering == Ordering::automatic) {
    options.ordering = incomplete && device.on_gpu() ? Ordering::color : Ordering::natural;
  }

  Buffer<Index> matched;
  // A block takes its pivots from within itself.
  plan.matched =
      problem.diagonal.zero > 0 && options.preconditioner != Preconditioner::none && options.block == 1;
  if (plan.matched) {
    const HostPattern host(*problem.context, made.pattern, problem.matrix.memory);
    HostArray<const T> values(*problem.context, problem.matrix.values, problem.matrix.memory);
    const auto matching = match_rows<T>({host.view(), values.fetched()}, device.cancellation());
    if (!matching) {
      return false;
    }
    matched = Buffer<Index>(device, view_of(matching->rows));
    made.row_places = inverse_of(device, matched.view());
    made.permuted = rearranged(device, made.pattern, matched.view(), {});
    made.pattern = made.permuted.view();
  }
  if (incomplete) {
    arrange_by_level(problem, device, {matched.view()}, plan, made);
  }
  made.layout =
      lay_out(device, made.pattern, {options.storage, options.block > 1 ? options.block : given_block});
  options.storage = made.layout.storage;
  return true;
}

template <Real T>
class IterativeCorrector : public Corrector<T> {
 public:
  IterativeCorrector(Executor& executor, const AnalysisOptions& options, const Arrangement& arrangement,
                     const SparseView<T>& given, int sign)
      : executor_(&executor), method_(options.method) {
    kernel::dispatch(executor, [&](auto& device) {
      if (arrangement.row_places.size() > 0) {
        const Placement placement{{arrangement.row_places.view()}, {arrangement.column_places.view()}};
        values_ = placed(device, given, placement, arrangement.pattern);
      }
      const SparseView<T> matrix{arrangement.pattern, values_.size() > 0 ? values_.view() : given.values};
      system_.sign = sign;
      if (arrangement.schedule) {
        const bool definite = options.preconditioner == Preconditioner::ic0 || method_ == Method::cg;
        system_.factors = &factors_.emplace(executor, *arrangement.schedule, matrix, definite ? sign : 0);
        this->report.shift = factors_->shift();
      } else if (options.preconditioner == Preconditioner::jacobi) {
        reciprocals_ = reciprocals_of_diagonal(device, matrix);
        system_.reciprocals = reciprocals_.data();
      }
      // It comes last, so that it can have the memory in which the factors were made.
      system_.matrix = &multiplier_.emplace(executor, arrangement.layout, matrix.values);
    });
    if (arrangement.layout.storage != Storage::csr) {
      values_ = {};
    }
  }

  bool is_sound() const { return !factors_ || factors_->is_sound(); }

  Ending correct(View<T> r, View<T> d, const Goal& goal) override {
    return kernel::dispatch(*executor_, [&](auto& device) {
      if (method_ == Method::cg) {
        return run_cg(device, system_, r, d, goal);
      }
      return method_ == Method::gmres ? run_gmres(device, system_, r, d, goal)
                                      : run_bicgstab(device, system_, r, d, goal);
    });
  }

  void apply(View<const T> r, View<T> z) override {
    if (factors_) {
      factors_->apply(r.data(), z.data());
    } else {
      kernel::dispatch(*executor_, [&](auto& device) { weigh(device, system_.reciprocals, r, z); });
    }
  }

 private:
  Executor* executor_;
  Method method_;
  Buffer<T> values_;
  Buffer<T> reciprocals_;
  std::optional<Multiplier<T>> multiplier_;
  std::optional<Incomplete<T>> factors_;
  System<T> system_;
};

template <Real T>
struct IterativeScheme : Scheme<T> {
  std::unique_ptr<Corrector<T>> factor(const SparseView<T>& matrix, const Diagonal& diagonal) const override {
    auto corrector = std::make_unique<IterativeCorrector<T>>(*executor, options, arrangement, matrix,
                                                             diagonal.positive > 0 ? 1 : -1);
    return corrector->is_sound() ? std::move(corrector) : nullptr;
  }

  Executor* executor = nullptr;
  AnalysisOptions options;
  Arrangement arrangement;
};

}  // namespace

template <Real T>
std::unique_ptr<Scheme<T>> make_iterative_scheme(const Problem<T>& problem, Plan& plan) {
  auto scheme = std::make_unique<IterativeScheme<T>>();
  Arrangement& made = scheme->arrangement;
  if (!kernel::dispatch(*problem.executor,
                        [&](auto& device) { return arrange(problem, device, plan, made); })) {
    return nullptr;
  }
  scheme->executor = problem.executor;
  scheme->options = plan.options;
  scheme->placement = {{made.row_places.view()}, {made.column_places.view()}};
  return scheme;
}

template std::unique_ptr<Scheme<float>> make_iterative_scheme(const Problem<float>&, Plan&);
template std::unique_ptr<Scheme<double>> make_iterative_scheme(const Problem<double>&, Plan&);

}  // namespace headrace::linalg
