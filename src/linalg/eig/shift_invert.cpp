// The lowest eigenvalues of a sparse pencil are the largest of inv(A - shift B) B, if the shift lies below
// them all. The inertia of a factorisation proves that it does, and at the end that none was missed
// (Sylvester's law).
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/eig/lanczos.hpp"
#include "linalg/eig/methods.hpp"
#include "linalg/eig/pencil.hpp"
#include "linalg/krylov/basis.hpp"
#include "linalg/product/multiplier.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
class ResidentProduct {
 public:
  ResidentProduct(Context& context, Executor& executor, const SparseView<T>& matrix)
      : matrix_(context, executor, matrix),
        layout_(kernel::dispatch(executor,
                                 [&](auto& device) { return lay_out(device, matrix_.pattern.view(), {}); })),
        multiplier_(executor, layout_, matrix_.values.view()) {}

  void operator()(View<const T> x, View<T> y) { multiplier_.multiply(x.data(), y.data()); }

 private:
  ResidentMatrix<T> matrix_;
  Layout layout_;
  Multiplier<T> multiplier_;
};

template <Real T>
class ShiftInvert {
 public:
  ShiftInvert(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b, int sign)
      : context_(&context),
        rows_(a.pattern.rows),
        pencil_(context, a, b, sign),
        executor_(pencil_.device().needs_gpu() ? static_cast<Executor*>(&context.gpu()) : &context.cpu()),
        a_(context, *executor_, pencil_.a()),
        b_(b ? std::make_unique<ResidentProduct<T>>(context, *executor_, *b) : nullptr),
        lanczos_(context, *executor_, rows_, b ? Operator<T>(std::ref(*b_)) : Operator<T>()),
        scratch_(*executor_, rows_) {}

  Eigenpairs<T> run(Wanted wanted) {
    find_shift();
    bool converged = search(wanted.count);
    for (std::int64_t missed = 0; converged && (missed = count_missed(wanted.count)) > 0;) {
      const double bar = bar_below(wanted.count);
      const auto known = std::ssize(values_);
      converged = search(std::min(missed, wanted.count));
      // The count was the rounding's, if the lowest that is left lies above it.
      if (known == std::ssize(values_) || values_[known] >= bar) {
        break;
      }
    }
    Eigenpairs<T> pairs = collect(wanted);
    pairs.converged = converged;
    return pairs;
  }

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();
  static constexpr double tolerance = std::is_same_v<T, float> ? 1e-5 : 1e-11;

  Memory memory() const { return memory_of(*executor_); }

  /// Takes the shift if it lies below all eigenvalues. Returns how many lie below it.
  Inertia try_shift(double shift) {
    factors_.reset();
    const Inertia inertia = *factors_.emplace(pencil_.factor(shift)).report().inertia;
    if (inertia.positive == rows_) {
      shift_ = shift;
    } else {
      factors_.reset();
    }
    return inertia;
  }

  /// A few steps without inverting A give the lowest eigenvalue roughly, and the width of the spectrum.
  RitzValue estimate_lowest() {
    std::optional<Factorization<T>> b_factors;
    if (b_ != nullptr) {
      if (const Inertia inertia = *b_factors.emplace(pencil_.factor_b()).report().inertia;
          inertia.positive < rows_) {
        throw InputError(
            fmt::format("B is not positive definite: it has {} negative eigenvalues and {} that are zero",
                        inertia.negative, inertia.zero));
      }
    }
    const Buffer<double> negation(*executor_, View<const double>(&minus_one, 1));
    const Operator<T> negated = [&](View<const T> x, View<T> y) {
      a_(x, b_factors ? y : scratch_.view());
      if (b_factors) {
        b_factors->apply(y, scratch_.view(), memory());
      }
      executor_->fill(y.data(), 0, sizeof(T) * rows_);
      kernel::dispatch(*executor_, [&](auto& device) {
        add_combination<T>(device, scratch_.data(), negation.view(), 1, y);
      });
      scale_ = std::max(scale_, std::sqrt(lanczos_.inner_product(y, y) / lanczos_.inner_product(x, x)));
    };
    const RitzValue found = lanczos_.search(negated, 1, 0, 0).front();
    scale_ = scale_ > 0 ? scale_ : 1;
    return {-found.value, found.error};
  }

  void find_shift() {
    const RitzValue lowest = estimate_lowest();
    const double least_margin = std::sqrt(epsilon) * scale_;
    double margin = std::max(lowest.error, least_margin);
    double from = lowest.value;
    // Most matrices that may be definite are, or nearly so, and their lowest eigenvalues are far nearer to 0
    // than a few steps can tell.
    if (lowest.value > -least_margin && lowest.value < 4 * margin) {
      const Inertia at_zero = try_shift(0);
      from = 0;
      margin = at_zero.negative == 0 ? least_margin : margin;
    }
    for (; !factors_; margin *= 8) {
      if (!std::isfinite(static_cast<T>(margin))) {
        throw InputError("no shift makes the matrix definite; try scaling the matrices");
      }
      try_shift(from - margin);
    }
  }

  /// The nearer the shift, the better the inverse sets the eigenvalues apart.
  void approach(const std::vector<RitzValue>& ritz) {
    const double distance = 1 / ritz.front().value;
    const double doubt = distance - 1 / (ritz.front().value + ritz.front().error);
    const double margin = std::max({2 * doubt, (1 / ritz.back().value - distance) / 16, distance / 256});
    if (values_.empty() && margin < distance / 2) {
      try_shift(shift_ + distance - margin);
    }
  }

  /// Adds so many more eigenpairs, if there are. False if they have not converged.
  bool search(std::int64_t count) {
    const std::int64_t goal = std::min(rows_, lanczos_.locked() + count);
    bool converged = true;
    while (lanczos_.locked() < goal) {
      const std::vector<RitzValue> ritz = converge(goal - lanczos_.locked());
      // Rounding is relative to the largest value. Those that are far smaller are found again without it.
      const double least = ritz.front().value * epsilon / tolerance;
      const auto kept = std::max<std::int64_t>(1, std::ranges::count_if(ritz, [&](const RitzValue& each) { return each.value >= least; }));
      converged = converged && std::all_of(ritz.begin(), ritz.begin() + kept, is_settled);
      lanczos_.lock(kept);
      // Rayleigh's quotient has twice the digits of its vector, and none of the factorisation's rounding.
      for (auto number = std::ssize(values_); number < lanczos_.locked(); ++number) {
        a_(lanczos_.vector(number), scratch_.view());
        values_.push_back(lanczos_.inner_product(lanczos_.vector(number), scratch_.view()));
      }
    }
    return converged;
  }

  static bool is_settled(const RitzValue& ritz) { return ritz.error <= tolerance * std::abs(ritz.value); }

  std::vector<RitzValue> converge(std::int64_t count) {
    constexpr int rounds = 5;
    const Operator<T> inverse = [&](View<const T> x, View<T> y) {
      if (b_ != nullptr) {
        (*b_)(x, scratch_.view());
      }
      factors_->apply(b_ != nullptr ? scratch_.view() : x, y, memory());
      ++solves_;
    };
    for (int round = 1;; ++round) {
      if (!factors_) {
        factors_.emplace(pencil_.factor(shift_));
      }
      std::vector<RitzValue> ritz = lanczos_.search(inverse, count, tolerance, 1 << (2 * round - 1));
      if (round == rounds || std::ranges::all_of(ritz, is_settled)) {
        return ritz;
      }
      approach(ritz);
    }
  }

  /// Just below the highest of the lowest so many that are known, so that more copies of that one do not
  /// count.
  double bar_below(std::int64_t count) const {
    std::vector<double> sorted = values_;
    std::ranges::sort(sorted);
    const double highest = sorted[count - 1];
    return highest - std::sqrt(epsilon) * (highest - shift_) - 16 * epsilon * scale_;
  }

  /// One start vector meets only one eigenvector of a multiple eigenvalue, but for rounding.
  std::int64_t count_missed(std::int64_t count) {
    const double bar = bar_below(count);
    factors_.reset();
    const std::int64_t below = pencil_.factor(bar).report().inertia->negative;
    return below - std::ranges::count_if(values_, [bar](double value) { return value < bar; });
  }

  Eigenpairs<T> collect(Wanted wanted) {
    const double sign = wanted.largest ? -1 : 1;
    std::vector<std::int64_t> order(values_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::int64_t number) { return std::pair(values_[number], number); });
    order.resize(wanted.count);
    if (wanted.largest) {
      std::ranges::reverse(order);
    }
    Eigenpairs<T> pairs{.vectors = std::vector<T>(wanted.vectors ? wanted.count * rows_ : 0),
                        .algorithm = EigAlgorithm::lanczos,
                        .device = executor_->device(),
                        .shift = sign * shift_,
                        .iterations = solves_};
    for (const std::int64_t number : order) {
      if (wanted.vectors) {
        const View<T> column = view_of(pairs.vectors).subview(std::ssize(pairs.values) * rows_, rows_);
        download_bytes(*context_, *executor_, bytes_of(column), bytes_of(lanczos_.vector(number)));
      }
      pairs.values.push_back(static_cast<T>(sign * values_[number]));
    }
    return pairs;
  }

  static constexpr double minus_one = -1;

  Context* context_;
  std::int64_t rows_;
  Pencil<T> pencil_;
  Executor* executor_;
  ResidentProduct<T> a_;
  std::unique_ptr<ResidentProduct<T>> b_;
  Lanczos<T> lanczos_;
  Buffer<T> scratch_;
  std::optional<Factorization<T>> factors_;
  double shift_ = 0;
  double scale_ = 0;            ///< About the largest magnitude of an eigenvalue.
  std::vector<double> values_;  ///< Of the locked vectors.
  std::int64_t solves_ = 0;
};

}  // namespace

template <Real T>
Eigenpairs<T> lanczos_eigenpairs(Context& context, const SparseView<T>& a,
                                 const std::optional<SparseView<T>>& b, Wanted wanted) {
  return ShiftInvert<T>(context, a, b, wanted.largest ? -1 : 1).run(wanted);
}

template Eigenpairs<float> lanczos_eigenpairs(Context&, const SparseView<float>&,
                                              const std::optional<SparseView<float>>&, Wanted);
template Eigenpairs<double> lanczos_eigenpairs(Context&, const SparseView<double>&,
                                               const std::optional<SparseView<double>>&, Wanted);

}  // namespace headrace::linalg
