// The lowest eigenvalues of a sparse pencil that are not yet known are the largest of inv(A - shift B) B, if
// the shift lies below them all. The inertia of a factorisation proves that it does, and at the end that none
// was missed (Sylvester's law). Nothing here goes by the norm of A, which a few penalties on its diagonal
// make meaningless.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/eig/lanczos.hpp"
#include "linalg/eig/methods.hpp"
#include "linalg/eig/pencil.hpp"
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

/// It works in the pencil's units, in which the smaller rows of A and of B are about 1.
template <Real T>
class ShiftInvert {
 public:
  ShiftInvert(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b, int sign)
      : context_(&context),
        rows_(a.pattern.rows),
        pencil_(context, a, b, sign),
        executor_(pencil_.device().needs_gpu() ? static_cast<Executor*>(&context.gpu()) : &context.cpu()),
        a_(context, *executor_, pencil_.a()),
        b_(b ? std::make_unique<ResidentProduct<T>>(context, *executor_, pencil_.b()) : nullptr),
        lanczos_(context, *executor_, rows_, b ? Operator<T>(std::ref(*b_)) : Operator<T>()),
        scratch_(*executor_, rows_) {}

  Eigenpairs<T> run(Wanted wanted) {
    find_shift();
    bool converged = search(wanted.count);
    for (std::int64_t missed = 0; converged && (missed = count_missed(wanted.count)) > 0;) {
      const double bar = bar_below(wanted.count);
      const auto known = std::ssize(values_);
      converged = search(std::min(missed, wanted.count));
      // A new start finds the lowest that is left. If that lies above the bar, the count was the rounding's.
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

  std::int64_t known_below(double bar) const {
    return std::ranges::count_if(values_, [bar](double value) { return value < bar; });
  }

  /// Takes the shift if all eigenvalues below it are known.
  Inertia try_shift(double shift) {
    factors_.reset();
    const Inertia inertia = *factors_.emplace(pencil_.factor(shift)).report().inertia;
    if (inertia.zero == 0 && inertia.negative == known_below(shift)) {
      shift_ = shift;
    } else {
      factors_.reset();
    }
    return inertia;
  }

  /// Roughly, by a few steps that do not invert A.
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
    return lanczos_.estimate_lowest([&](View<const T> x, View<T> y) {
      a_(x, b_factors ? scratch_.view() : y);
      if (b_factors) {
        b_factors->apply(scratch_.view(), y, memory());
      }
    });
  }

  void find_shift() {
    const RitzValue lowest = estimate_lowest();
    double margin = std::max(lowest.error, std::sqrt(epsilon) * std::max(1.0, std::abs(lowest.value)));
    double from = lowest.value;
    // Most matrices that may be definite are, or nearly so, and their lowest eigenvalues are far nearer to 0
    // than a few steps can tell.
    if (lowest.value > -lowest.rounding && lowest.value < 4 * margin) {
      const Inertia at_zero = try_shift(0);
      from = 0;
      margin = at_zero.negative == 0 ? std::sqrt(epsilon) : std::min(margin, 1.0);
    }
    for (; !factors_; margin *= 16) {
      if (!std::isfinite(static_cast<T>(margin))) {
        throw InputError("no shift makes the matrix definite; try scaling the matrices");
      }
      try_shift(from - margin);
    }
  }

  /// The distance from the shift within which an eigenvalue gets all its digits.
  static double reach_of(double value) { return 64 * std::max(1.0, std::abs(value)); }
  bool is_within_reach(const RitzValue& ritz) const {
    return ritz.value > 0 && 1 / ritz.value <= reach_of(shift_ + 1 / ritz.value);
  }
  static bool is_settled(const RitzValue& ritz) { return ritz.error <= tolerance * std::abs(ritz.value); }

  /// The nearer the shift, the better the inverse sets the eigenvalues apart. False if it could not be moved.
  bool approach(const std::vector<RitzValue>& ritz) {
    const RitzValue& first = ritz.front();
    const double distance = 1 / first.value;
    const double doubt = distance - 1 / (first.value + first.error);
    const double wanted = is_within_reach(first)
                              ? std::max((1 / ritz.back().value - distance) / 16, distance / 256)
                              : std::max(std::cbrt(epsilon) * distance, 1.0);
    double margin = std::max(2 * doubt, wanted);
    while (margin < distance / 2) {
      if (try_shift(shift_ + distance - margin); factors_) {
        return true;
      }
      margin *= 16;
    }
    return false;
  }

  std::vector<RitzValue> converge(std::int64_t count) {
    constexpr int most_restarts = 512;
    const Operator<T> inverse = [&](View<const T> x, View<T> y) {
      if (b_ != nullptr) {
        (*b_)(x, scratch_.view());
      }
      factors_->apply(b_ != nullptr ? scratch_.view() : x, y, memory());
      ++solves_;
    };
    for (int restarts = 2;;) {
      if (!factors_) {
        factors_.emplace(pencil_.factor(shift_));
      }
      std::vector<RitzValue> ritz = lanczos_.search(inverse, count, tolerance, restarts);
      const bool reached = is_within_reach(ritz.front());
      if (restarts >= most_restarts ||
          (reached && is_settled(ritz[keepable(ritz) - 1]) && is_settled(ritz.front()))) {
        return ritz;
      }
      restarts *= approach(ritz) && !reached ? 1 : 4;
    }
  }

  /// Rounding is relative to the largest value. Those that are far smaller, or far off, are found again
  /// without it.
  std::int64_t keepable(const std::vector<RitzValue>& ritz) const {
    const auto is_good = [&](const RitzValue& each) {
      return each.value >= ritz.front().value * epsilon / tolerance && is_within_reach(each);
    };
    return std::find_if_not(ritz.begin() + 1, ritz.end(), is_good) - ritz.begin();
  }

  /// Adds so many more eigenpairs, if there are. False if they have not converged.
  bool search(std::int64_t count) {
    const std::int64_t goal = std::min(rows_, lanczos_.locked() + count);
    bool converged = true;
    while (lanczos_.locked() < goal) {
      std::vector<RitzValue> ritz = converge(goal - lanczos_.locked());
      converged = converged && is_within_reach(ritz.front()) && is_settled(ritz.front()) &&
                  is_settled(ritz[keepable(ritz) - 1]);
      ritz.resize(converged ? keepable(ritz) : ritz.size());
      for (const RitzValue& each : converged
                                       ? std::span(ritz.begin(), std::ranges::find_if_not(ritz, is_settled))
                                       : std::span(ritz)) {
        values_.push_back(eigenvalue_of(lanczos_.vector(lanczos_.locked()), 1 / each.value));
        lanczos_.lock();
      }
    }
    return converged;
  }

  /// Rayleigh's quotient has twice the digits of its vector, unless a penalty magnifies the vector's
  /// rounding.
  double eigenvalue_of(View<const T> vector, double distance) {
    a_(vector, scratch_.view());
    const double quotient = lanczos_.inner_product(vector, scratch_.view());
    return std::abs(quotient - shift_ - distance) <= tolerance * distance + 64 * epsilon ? quotient
                                                                                         : shift_ + distance;
  }

  /// Just below the highest of the lowest so many that are known, so that more copies of that one do not
  /// count.
  double bar_below(std::int64_t count) const {
    std::vector<double> sorted = values_;
    std::ranges::sort(sorted);
    const double highest = sorted[count - 1];
    return highest - 16 * tolerance * std::abs(highest - shift_) -
           64 * epsilon * std::max(1.0, std::abs(highest));
  }

  /// One start vector meets only one eigenvector of a multiple eigenvalue, but for rounding.
  std::int64_t count_missed(std::int64_t count) {
    const double bar = bar_below(count);
    factors_.reset();
    return pencil_.factor(bar).report().inertia->negative - known_below(bar);
  }

  Eigenpairs<T> collect(Wanted wanted) {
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
                        .shift = pencil_.value_unit() * shift_,
                        .iterations = solves_};
    for (const std::int64_t number : order) {
      if (wanted.vectors) {
        const View<T> column = view_of(pairs.vectors).subview(std::ssize(pairs.values) * rows_, rows_);
        download_bytes(*context_, *executor_, bytes_of(column), bytes_of(lanczos_.vector(number)));
      }
      pairs.values.push_back(static_cast<T>(pencil_.value_unit() * values_[number]));
    }
    for (T& element : pairs.vectors) {
      element = static_cast<T>(element * pencil_.vector_unit());
    }
    return pairs;
  }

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
