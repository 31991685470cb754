// Threshold pivoting within a front, with pivots of 1 by 1 and 2 by 2 (Duff and Reid, ACM TOMS 9, 1983).
//
// A step takes up to 32 pivots. It brings a column up to date only when it tries it, so the other columns are
// updated afterwards by one product. A team does the step: a thread of the CPU, or a block of a GPU. Every
// member takes the same decisions. A team has these methods:
//
//   for_rows(begin, end, body)   shares the rows, each time in the same way for the same `begin`
//   meet()                       a barrier
//   leads()                      true in one member
//   subtract_columns(A, x, stride, y)   y -= A x, with the rows shared as by for_rows(0, ...)
//   largest(column, begin, end, one, other)   the largest magnitude but for two rows, and the first row with
//   it
#pragma once

#include <cmath>

#include "linalg/ldlt/front.hpp"

namespace headrace::linalg {

inline constexpr int step_pivots = 32;

template <Real T>
struct Largest {
  T magnitude;
  int row;
};

/// Whether all the front's candidates have been eliminated or have failed.
template <Real T>
HEADRACE_HOST_DEVICE bool is_finished(const Front<T>& front) {
  return front.pivots.misses >= front.left_over();
}

template <Real T, class Team>
class PivotStep {
 public:
  /// A column with nothing above `tiny` counts as zero.
  HEADRACE_HOST_DEVICE PivotStep(const Team& team, const Front<T>& front, T tiny)
      : team_(team),
        front_(front),
        panel_(front.panel_block()),
        scaled_(front.scaled_block()),
        first_(front.pivots.eliminated),
        tiny_(tiny) {}

  /// Takes at least `step_pivots - 1` pivots, unless it finishes the front.
  HEADRACE_HOST_DEVICE Pivots run() {
    Pivots& pivots = front_.pivots;
    if (first_ == 0) {
      team_.for_rows(0, front_.candidates, [&](int row) { front_.labels[row] = row; });
    }
    while (!is_finished(front_) && pivots.eliminated - first_ < step_pivots - 1) {
      pivots.cursor = pivots.cursor < next() || pivots.cursor >= front_.candidates ? next() : pivots.cursor;
      pivots.misses = try_candidate(pivots.cursor++) ? 0 : pivots.misses + 1;
      // A root has nobody to leave pivots to. It fails only if all that is left is about as small as `tiny`.
      if (front_.boundary() == 0 && front_.left_over() > 0 && is_finished(front_)) {
        tiny_ *= 4;
        pivots.misses = 0;
      }
    }
    team_.meet();
    team_.for_rows(0, front_.candidates,
                   [&](int row) { front_.labels[front_.candidates + front_.labels[row]] = row; });
    return pivots;
  }

 private:
  /// No element of L is above its reciprocal.
  static constexpr T threshold = T{0.05};

  HEADRACE_HOST_DEVICE int next() const { return front_.pivots.eliminated; }

  /// Puts a candidate's column, up to date, into a column of `scaled`.
  HEADRACE_HOST_DEVICE T* fetch(int candidate, int into) {
    T* const column = scaled_.at(0, into);
    team_.meet();
    team_.for_rows(next(), front_.size, [&](int row) {
      column[row] = row < candidate ? *panel_.at(candidate, row) : *panel_.at(row, candidate);
    });
    team_.subtract_columns(panel_.part(next(), first_, front_.size - next(), next() - first_),
                           scaled_.at(candidate, first_), scaled_.stride, column + next());
    team_.meet();
    return column;
  }

  HEADRACE_HOST_DEVICE bool try_candidate(int candidate) {
    const T* const column = fetch(candidate, next());
    const T diagonal = column[candidate];
    const T others = team_.largest(column, next(), front_.size, candidate, candidate).magnitude;
    if (!(std::abs(diagonal) > tiny_) && !(others > tiny_)) {
      take_single(candidate, 0);
      return true;
    }
    if (std::abs(diagonal) > tiny_ && std::abs(diagonal) >= threshold * others) {
      take_single(candidate, diagonal);
      return true;
    }
    const Largest<T> partner = team_.largest(column, next(), front_.candidates, candidate, candidate);
    return partner.magnitude > tiny_ && try_with(candidate, partner.row);
  }

  HEADRACE_HOST_DEVICE bool try_with(int candidate, int partner) {
    T* const column = scaled_.at(0, next());
    const T* const second = fetch(partner, next() + 1);
    const double a = column[candidate];
    const double b = column[partner];
    const double c = second[partner];
    const double beside_a = team_.largest(column, next(), front_.size, candidate, partner).magnitude;
    const double beside_c = team_.largest(second, next(), front_.size, candidate, partner).magnitude;
    const double size = std::abs(a * c - b * b);
    const bool cancels =
        2 * size < std::fmax(std::abs(a * c), b * b) || !(size > tiny_ * std::fmax(std::abs(b), std::abs(c)));
    if (!cancels && threshold * (std::abs(c) * beside_a + std::abs(b) * beside_c) <= size &&
        threshold * (std::abs(b) * beside_a + std::abs(a) * beside_c) <= size) {
      take_pair(candidate, partner, a, b, c);
      return true;
    }
    if (std::abs(c) > tiny_ && std::abs(c) >= threshold * std::fmax(beside_c, std::abs(b))) {
      team_.for_rows(next(), front_.size, [&](int row) { column[row] = second[row]; });
      take_single(partner, static_cast<T>(c));
      return true;
    }
    return false;
  }

  template <class Value>
  HEADRACE_HOST_DEVICE static void exchange(Value* one, Value* other) {
    const Value kept = *one;
    *one = *other;
    *other = kept;
  }

  /// Exchanges two candidates' rows and columns in the lower triangle. `low` is not above `high`.
  HEADRACE_HOST_DEVICE void bring_forward(int low, int high) {
    if (low == high) {
      return;
    }
    team_.meet();
    team_.for_rows(0, front_.size, [&](int other) {
      if (other < low) {
        exchange(panel_.at(low, other), panel_.at(high, other));
      } else if (other == low) {
        exchange(panel_.at(low, low), panel_.at(high, high));
        exchange(front_.labels + low, front_.labels + high);
      } else if (other < high) {
        exchange(panel_.at(other, low), panel_.at(high, other));
      } else if (other > high) {
        exchange(panel_.at(other, low), panel_.at(other, high));
      }
    });
    team_.for_rows(first_, next() + 2,
                   [&](int column) { exchange(scaled_.at(low, column), scaled_.at(high, column)); });
    team_.meet();
  }

  HEADRACE_HOST_DEVICE void take_single(int candidate, T pivot) {
    const int place = next();
    bring_forward(place, candidate);
    const T reciprocal = pivot == 0 ? 0 : 1 / pivot;
    T* const factor = panel_.at(0, place);
    const T* const column = scaled_.at(0, place);
    team_.for_rows(place, front_.size,
                   [&](int row) { factor[row] = row == place ? 1 : column[row] * reciprocal; });
    if (team_.leads()) {
      front_.inverse[2 * place] = reciprocal;
      front_.inverse[2 * place + 1] = 0;
    }
    Pivots& pivots = front_.pivots;
    pivots.eliminated += 1;
    pivots.positive += pivot > 0 ? 1 : 0;
    pivots.negative += pivot < 0 ? 1 : 0;
    pivots.log_abs_det += pivot == 0 ? 0 : std::log(std::abs(double{pivot}));
    pivots.smallest = pivot == 0 ? pivots.smallest : std::fmin(pivots.smallest, std::abs(double{pivot}));
  }

  /// The pivot is [a b; b c].
  HEADRACE_HOST_DEVICE void take_pair(int candidate, int partner, double a, double b, double c) {
    const int place = next();
    bring_forward(place, candidate);
    bring_forward(place + 1, partner == place ? candidate : partner);
    const double determinant = a * c - b * b;
    const auto top = static_cast<T>(c / determinant);
    const auto side = static_cast<T>(-b / determinant);
    const auto bottom = static_cast<T>(a / determinant);
    team_.for_rows(place, front_.size, [&](int row) {
      const T one = *scaled_.at(row, place);
      const T other = *scaled_.at(row, place + 1);
      *panel_.at(row, place) = row == place ? 1 : row == place + 1 ? 0 : one * top + other * side;
      *panel_.at(row, place + 1) = row <= place + 1 ? 1 : one * side + other * bottom;
    });
    if (team_.leads()) {
      T* const inverse = front_.inverse + 2 * place;
      inverse[0] = top;
      inverse[1] = side;
      inverse[2] = bottom;
      inverse[3] = 0;
    }
    Pivots& pivots = front_.pivots;
    pivots.eliminated += 2;
    pivots.positive += determinant < 0 ? 1 : a > 0 ? 2 : 0;
    pivots.negative += determinant < 0 ? 1 : a > 0 ? 0 : 2;
    pivots.log_abs_det += std::log(std::abs(determinant));
    pivots.smallest = std::fmin(pivots.smallest, std::abs(determinant) / std::fmax(std::abs(b), std::abs(c)));
  }

  Team team_;
  Front<T> front_;
  Block<T> panel_;
  Block<T> scaled_;
  int first_;
  T tiny_;
};

/// The factors of the product that is subtracted from a part of a front.
template <Real T>
struct FrontUpdate {
  Block<T> target;
  Block<T> left;
  Block<T> right;
};

/// Of the remaining candidates' columns, by the pivots from `first` on.
template <Real T>
HEADRACE_HOST_DEVICE FrontUpdate<T> update_after_step(const Front<T>& front, int first) {
  const int done = front.pivots.eliminated;
  return {front.panel_block().from(done), front.panel_block().part(done, first, front.tail(), done - first),
          front.scaled_block().part(done, first, front.left_over(), done - first)};
}

/// Of the boundary's square, by all the pivots.
template <Real T>
HEADRACE_HOST_DEVICE FrontUpdate<T> update_of_rest(const Front<T>& front) {
  const auto below = [&](Block<T> block) {
    return block.part(front.candidates, 0, front.boundary(), front.pivots.eliminated);
  };
  return {front.rest_block(), below(front.panel_block()),
          below(front.scaled == nullptr ? front.panel_block() : front.scaled_block())};
}

}  // namespace headrace::linalg
