#include "linalg/eig/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "headrace/kernel/dispatch.hpp"

#include "linalg/krylov/basis.hpp"
#include "linalg/vendor/blas.hpp"

namespace headrace::linalg {
namespace {

/// The operator in the basis, of which the lower triangle is kept.
class Projection {
 public:
  Projection(std::int64_t most, double epsilon)
      : most_(static_cast<int>(most)), epsilon_(epsilon), elements_(most * most, 0) {}

  double& at(std::int64_t row, std::int64_t column) { return elements_[column * most_ + row]; }

  /// Of the first `size` vectors, from the largest down. `coupling` is the norm of what the last one left
  /// over.
  std::vector<RitzValue> diagonalize(Blas<double>& blas, std::int64_t size, double coupling,
                                     std::vector<double>& vectors) {
    std::vector<double> square(size * size);
    for (std::int64_t column = 0; column < size; ++column) {
      std::ranges::transform(View(&at(0, column), size), square.begin() + column * size, std::negate());
    }
    std::vector<double> values(size);
    blas.diagonalize(block_of(square.data(), static_cast<int>(size), static_cast<int>(size)), true,
                     values.data());
    const double rounding = 64 * epsilon_ * std::max(std::abs(values.front()), std::abs(values.back()));
    std::vector<RitzValue> ritz;
    ritz.reserve(size);
    for (std::int64_t number = 0; number < size; ++number) {
      ritz.push_back({-values[number], std::abs(coupling * square[(number + 1) * size - 1]), rounding});
    }
    vectors = std::move(square);
    return ritz;
  }

  void restart(const std::vector<RitzValue>& ritz, std::int64_t kept) {
    std::ranges::fill(elements_, 0);
    for (std::int64_t number = 0; number < kept; ++number) {
      at(number, number) = ritz[number].value;
    }
  }

 private:
  int most_;
  double epsilon_;
  std::vector<double> elements_;
};

}  // namespace

template <Real T>
Lanczos<T>::Lanczos(Context& context, Executor& executor, std::int64_t rows, Operator<T> weight)
    : context_(&context),
      executor_(&executor),
      rows_(rows),
      weight_(std::move(weight)),
      space_(executor),
      weighted_(executor, weight_ ? rows : 0) {}

template <Real T>
std::vector<RitzValue> Lanczos<T>::search(const Operator<T>& apply, std::int64_t count, double tolerance,
                                          int restarts) {
  return search_end(apply, 1, count, tolerance, restarts);
}

template <Real T>
RitzValue Lanczos<T>::estimate_lowest(const Operator<T>& apply) {
  RitzValue found = search_end(apply, -1, 1, 0, 0).front();
  found.value = -found.value;
  return found;
}

/// For the operator times `sign`.
template <Real T>
std::vector<RitzValue> Lanczos<T>::search_end(const Operator<T>& apply, double sign, std::int64_t count,
                                              double tolerance, int restarts) {
  constexpr int steps_between_looks = 8;
  const std::int64_t most = std::min(2 * count + 30, rows_ - locked_);
  const std::int64_t found = std::min(count, most);
  if (found == 0) {
    return {};
  }
  reserve(locked_ + most + 1);
  const std::unique_ptr<Blas<double>> blas = open_host_blas<double>(context_->cpu(), 1);
  Projection projection(most, std::numeric_limits<T>::epsilon());
  std::vector<double> columns;
  draw(locked_);
  for (std::int64_t size = 1;; ++size) {
    apply(vector(locked_ + size - 1), vector(locked_ + size));
    const std::vector<double> coefficients = orthonormalize(locked_ + size);
    for (std::int64_t column = 0; column < size; ++column) {
      projection.at(size - 1, column) = sign * coefficients[locked_ + column];
    }
    if (coefficients.back() == 0 && locked_ + size < rows_) {
      draw(locked_ + size);
    }
    if (size < most && (size <= found || size % (steps_between_looks + most / 16) != 0)) {
      continue;
    }
    std::vector<RitzValue> ritz = projection.diagonalize(*blas, size, coefficients.back(), columns);
    const auto settled = std::count_if(ritz.begin(), ritz.begin() + found, [&](const RitzValue& each) {
      return each.error <= tolerance * std::abs(each.value);
    });
    context_->checkpoint("iterating", static_cast<double>(settled) / static_cast<double>(found));
    if (settled == found || (size == most && (restarts-- == 0 || found == most))) {
      combine(size, columns, found);
      ritz.resize(found);
      return ritz;
    }
    if (size == most) {
      size = (found + most) / 2;
      combine(most, columns, size);
      executor_->copy(vector(locked_ + size).data(), vector(locked_ + most).data(), sizeof(T) * rows_);
      projection.restart(ritz, size);
    }
  }
}

template <Real T>
double Lanczos<T>::inner_product(View<const T> one, View<const T> other) {
  kernel::dispatch(*executor_, [&](auto& device) {
    project(device, space_, one.data(), other, space_.totals.view().subview(0, 1));
  });
  return space_.totals.download()[0];
}

template <Real T>
void Lanczos<T>::reserve(std::int64_t vectors) {
  if (vectors * rows_ > basis_.size()) {
    Buffer<T> larger(*executor_, vectors * rows_);
    if (locked_ > 0) {
      executor_->copy(larger.data(), basis_.data(), sizeof(T) * locked_ * rows_);
    }
    basis_ = std::move(larger);
  }
}

template <Real T>
View<const T> Lanczos<T>::weighted(View<const T> x) {
  if (!weight_) {
    return x;
  }
  weight_(x, weighted_.view());
  return weighted_.view();
}

/// Returns the vector's coefficients in those before it, then its norm without them: 0 if only rounding was
/// left.
template <Real T>
std::vector<double> Lanczos<T>::orthonormalize(std::int64_t number) {
  const View<T> own = vector(number);
  Buffer<double> room(*executor_, 2 * number + 1);
  kernel::dispatch(*executor_, [&](auto& device) {
    for (const View<double> pass : {room.view().subview(0, number), room.view().subview(number, number)}) {
      project(device, space_, basis_.data(), weighted(own), pass);
      add_combination<T>(device, basis_.data(), pass, -1, own);
    }
    project(device, space_, own.data(), weighted(own), room.view().subview(2 * number, 1));
    normalize(device, room.data() + 2 * number, own);
  });
  const std::vector<double> sums = room.download();
  std::vector<double> coefficients(number + 1);
  double second_square = 0;
  for (std::int64_t earlier = 0; earlier < number; ++earlier) {
    coefficients[earlier] = sums[earlier] + sums[number + earlier];
    second_square += sums[number + earlier] * sums[number + earlier];
  }
  if (!std::isfinite(sums.back())) {
    throw InputError("the eigenproblem overflows; try scaling the matrices");
  }
  // If the second pass took away more than it left, the vector lay in the basis (Kahan's test).
  coefficients.back() = sums.back() > second_square ? std::sqrt(sums.back()) : 0;
  return coefficients;
}

/// A vector that has a part along every eigenvector, and is the same in every run.
template <Real T>
void Lanczos<T>::draw(std::int64_t number) {
  kernel::dispatch(*executor_, [&](auto& device) { fill_randomly(device, draws_++, vector(number)); });
  orthonormalize(number);
}

/// Replaces the first vectors after the locked ones by combinations of `size` of them.
template <Real T>
void Lanczos<T>::combine(std::int64_t size, const std::vector<double>& columns, std::int64_t count) {
  const Buffer<double> coefficients(*executor_, view_of(columns).subview(0, size * count));
  Buffer<T> combined(*executor_, count * rows_);
  combined.fill_bytes(0);
  kernel::dispatch(*executor_, [&](auto& device) {
    for (std::int64_t number = 0; number < count; ++number) {
      add_combination<T>(device, vector(locked_).data(), coefficients.view().subview(number * size, size), 1,
                         combined.view().subview(number * rows_, rows_));
    }
  });
  executor_->copy(vector(locked_).data(), combined.data(), sizeof(T) * combined.size());
}

template class Lanczos<float>;
template class Lanczos<double>;

}  // namespace headrace::linalg
