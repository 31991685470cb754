// A lane has a pattern. A message lies by block, category and vector of patterns, and each of those has one
// vector for each state and then one of exponents. A block takes one category through all steps, then the
// next.
#include "phylo/likelihood/cpu_kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "phylo/model/substitution.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phylo/likelihood/cpu_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::phylo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real, int Width>
class Pruner {
 public:
  static void make_tables(const CpuTask<Real>& task, std::span<const Branch> branches) {
    const CpuPart<Real>& part = *task.part;
    const ModelLayout layout{Width, part.categories};
    // The exponentials of several categories fill a vector that one category's would not.
    constexpr int together = Width == 4 ? 4 : (Width == 8 ? 1 : 2);
    for (const Branch& branch : branches) {
      for (int first = 0; first < part.categories; first += together) {
        const int count = std::min(together, part.categories - first);
        HWY_ALIGN std::array<double, together * Width> decays{};
        for (int category = 0; category < count; ++category) {
          const double time = task.model[layout.rates() + first + category] * branch.length;
          for (int index = 0; index < Width; ++index) {
            decays[category * Width + index] =
                std::max(task.model[layout.eigenvalues() + index] * time, -100.0);
          }
        }
        const hn::CappedTag<double, 8> doubles;
        for (int index = 0; index < count * Width; index += static_cast<int>(hn::Lanes(doubles))) {
          hn::Store(hn::Expm1(doubles, hn::Load(doubles, &decays[index])), doubles, &decays[index]);
        }
        for (int category = 0; category < count; ++category) {
          make_table(task, &decays[category * Width], branch.table < 2 * part.taxa,
                     table_of(task, branch.table, first + category));
        }
      }
    }
  }

  static double walk(const CpuTask<Real>& task, std::span<const Step> steps, int block, Real* stack) {
    const CpuPart<Real>& part = *task.part;
    const int first = block * block_size;
    const int count = std::min(block_size, part.patterns - first);
    Sums sums;
    for (int category = 0; category < part.categories; ++category) {
      Real* const kept =
          task.messages + (std::int64_t{first} * part.categories + category * count) * (Width + 1);
      const auto slot = [&](int index) {
        const int beyond = index - (part.taxa - 2);
        return beyond < 0 ? kept + index * part.message_size() : stack + beyond * block_size * (Width + 1);
      };
      const auto tip = [&](int operand) {
        const int taxon = ~operand / 2;
        return Tip{table_of(task, ~operand, category),
                   part.codes + std::int64_t{taxon} * part.patterns + first, part.code_count,
                   part.highest_codes[std::int64_t{block} * part.taxa + taxon]};
      };
      for (const Step& step : steps) {
        const auto take = [&](const auto& left, const auto& right) {
          if (&step == &steps.back()) {
            add_category(left, right, task.model, count, category == 0, sums);
          } else {
            // What the next step reads from far away is asked for during this one.
            const int next = (&step + 1)->right;
            if (step.table < 0) {
              join(left, right, count, slot(step.target));
            } else {
              send(left, right, table_of(task, step.table, category), count, slot(step.target),
                   slot(next >= 0 ? next : step.target));
            }
          }
        };
        const auto [lower, higher] = std::minmax(step.left, step.right);
        if (lower >= 0) {
          take(Stored{slot(higher)}, Stored{slot(lower)});
        } else if (higher >= 0) {
          take(Stored{slot(higher)}, tip(lower));
        } else {
          take(tip(higher), tip(lower));
        }
      }
    }
    return finish(task, first, count, sums);
  }

 private:
  using Tag = hn::CappedTag<Real, most_lanes>;
  using WholeTag = hn::RebindToSigned<Tag>;
  using Vector = hn::Vec<Tag>;
  using Wholes = hn::Vec<WholeTag>;
  using Whole = hn::TFromD<WholeTag>;

  static constexpr Tag tag{};
  static constexpr WholeTag whole_tag{};
  static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));
  static constexpr int block_size = block_patterns(Width);
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr Whole bias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Whole exponent_of_zero = -(1 << 30);

  struct Values {
    std::array<Vector, Width> states;
    Wholes exponent;
  };

  /// Each pattern's likelihood, over the categories so far.
  struct Sums {
    HWY_ALIGN std::array<Real, block_size> values;
    HWY_ALIGN std::array<Whole, block_size> exponents;
  };

  struct Stored {
    const Real* message;

    HWY_INLINE Vector state(int pattern, int index) const {
      return hn::Load(tag, message + pattern * (Width + 1) + index * lanes);
    }

    HWY_INLINE void load(int pattern, Values& values) const {
      for (int index = 0; index < Width; ++index) {
        values.states[index] = state(pattern, index);
      }
      values.exponent = hn::BitCast(whole_tag, state(pattern, Width));
    }
  };

  /// A table's row is a few vectors long, and a permutation picks from each.
  struct Tip {
    const Real* table;
    const std::uint8_t* codes;
    int row_size;
    int highest_code;

    HWY_INLINE void load(int pattern, Values& values) const {
      const hn::Rebind<std::int32_t, Tag> words;
      const auto narrow = hn::PromoteTo(words, hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), codes + pattern));
      Wholes code;
      if constexpr (sizeof(Real) == 4) {
        code = narrow;
      } else {
        code = hn::PromoteTo(whole_tag, narrow);
      }
      const auto places = hn::IndicesFromVec(tag, hn::And(code, hn::Set(whole_tag, lanes - 1)));
      for (int index = 0; index < Width; ++index) {
        values.states[index] = hn::TableLookupLanes(hn::Load(tag, table + index * row_size), places);
      }
      for (int first = lanes; first <= highest_code; first += lanes) {
        const auto is_here = hn::RebindMask(tag, hn::Gt(code, hn::Set(whole_tag, first - 1)));
        for (int index = 0; index < Width; ++index) {
          const Vector found = hn::TableLookupLanes(hn::Load(tag, table + index * row_size + first), places);
          values.states[index] = hn::IfThenElse(is_here, found, values.states[index]);
        }
      }
      values.exponent = hn::Zero(whole_tag);
    }
  };

  static Real* table_of(const CpuTask<Real>& task, int table, int category) {
    return task.tables +
           (std::int64_t{table ^ task.parity} * task.part->categories + category) * task.part->table_size();
  }

  static HWY_INLINE void make_table(const CpuTask<Real>& task, const double* decays, bool is_tip,
                                    Real* table) {
    const ModelLayout layout{Width, task.part->categories};
    std::array<Real, Width * Width> changes;
    const hn::CappedTag<double, 4> doubles;
    constexpr int step = static_cast<int>(hn::MaxLanes(doubles));
    for (int from = 0; from < Width; ++from) {
      std::array<hn::Vec<decltype(doubles)>, Width / step> row;
      row.fill(hn::Zero(doubles));
      for (int index = 0; index < Width; ++index) {
        const auto factor =
            hn::Set(doubles, task.model[layout.left() + from * Width + index] * decays[index]);
        for (int to = 0; to < Width; to += step) {
          row[to / step] = hn::MulAdd(
              factor, hn::LoadU(doubles, task.model + layout.right() + index * Width + to), row[to / step]);
        }
      }
      for (int to = 0; to < Width; to += step) {
        // Rounding must make no probability negative.
        const auto is_stay = hn::Eq(hn::Iota(doubles, to), hn::Set(doubles, from));
        const auto change = hn::Max(row[to / step], hn::IfThenElseZero(is_stay, hn::Set(doubles, -1)));
        const hn::Rebind<Real, decltype(doubles)> reals;
        if constexpr (sizeof(Real) == 4) {
          hn::StoreU(hn::DemoteTo(reals, change), reals,
                     (is_tip ? changes.data() : table) + from * Width + to);
        } else {
          hn::StoreU(change, reals, (is_tip ? changes.data() : table) + from * Width + to);
        }
      }
    }
    const int codes = task.part->code_count;
    for (int first = 0; is_tip && first < codes; first += lanes) {
      std::array<Values, 1> allowed;
      for (int state = 0; state < Width; ++state) {
        allowed[0].states[state] = hn::Load(tag, task.part->code_states + state * codes + first);
      }
      carry(changes.data(), allowed, {hn::Set(tag, 1)}, table + first, codes);
    }
  }

  /// Along a branch. With two vectors at once, each number of the matrix is loaded half as often. The factors
  /// come last, so that the processor finds them while it multiplies.
  template <std::size_t Vectors>
  static HWY_INLINE void carry(const Real* HWY_RESTRICT changes, const std::array<Values, Vectors>& values,
                               const std::array<Vector, Vectors>& factors, Real* result, int stride) {
    constexpr int rows = Width == 20 ? 5 : 4;
    for (int first = 0; first < Width; first += rows) {
      std::array<std::array<Vector, rows>, Vectors> sums;
      for (auto& vector : sums) {
        vector.fill(hn::Zero(tag));
      }
      for (int to = 0; to < Width; ++to) {
        for (int row = 0; row < rows; ++row) {
          const Vector change = hn::Set(tag, changes[(first + row) * Width + to]);
          for (std::size_t vector = 0; vector < Vectors; ++vector) {
            sums[vector][row] = hn::MulAdd(change, values[vector].states[to], sums[vector][row]);
          }
        }
      }
      for (std::size_t vector = 0; vector < Vectors; ++vector) {
        for (int row = 0; row < rows; ++row) {
          hn::Store(hn::Mul(hn::Add(sums[vector][row], values[vector].states[first + row]), factors[vector]),
                    tag, result + vector * lanes * (Width + 1) + (first + row) * stride);
        }
      }
    }
  }

  template <class Left, class Right>
  static HWY_INLINE void multiply(const Left& left, const Right& right, int pattern, Values& product) {
    Values other;
    left.load(pattern, product);
    right.load(pattern, other);
    for (int state = 0; state < Width; ++state) {
      product.states[state] = hn::Mul(product.states[state], other.states[state]);
    }
    product.exponent = hn::Add(product.exponent, other.exponent);
  }

  static HWY_INLINE Wholes exponent_of(Vector value) {
    return hn::Sub(hn::ShiftRight<fraction_bits>(hn::BitCast(whole_tag, value)), hn::Set(whole_tag, bias));
  }

  /// Or 0, if that is too small.
  static HWY_INLINE Vector power_of_two(Wholes exponent) {
    const Wholes biased = hn::Max(hn::Add(exponent, hn::Set(whole_tag, bias)), hn::Zero(whole_tag));
    return hn::BitCast(tag, hn::ShiftLeft<fraction_bits>(biased));
  }

  /// Returns the power of two that brings the largest value to between 1 and 2, and stores the exponent that
  /// the message then has.
  static HWY_INLINE Vector normaliser(const Values& values, Real* message) {
    Vector even = values.states[0];
    Vector odd = values.states[1];
    for (int state = 2; state < Width; state += 2) {
      even = hn::Max(even, values.states[state]);
      odd = hn::Max(odd, values.states[state + 1]);
    }
    const Wholes power = hn::And(hn::BitCast(whole_tag, hn::Max(even, odd)),
                                 hn::Set(whole_tag, (2 * bias + 1) << fraction_bits));
    hn::Store(hn::BitCast(tag, hn::Add(values.exponent, exponent_of(hn::BitCast(tag, power)))), tag,
              message + Width * lanes);
    return hn::BitCast(tag, hn::Sub(hn::Set(whole_tag, 2 * bias << fraction_bits), power));
  }

  /// For the root, which has no branch. The target may be either operand.
  template <class Left, class Right>
  static HWY_NOINLINE void join(const Left left, const Right right, int count, Real* target) {
    for (int pattern = 0; pattern < count; pattern += lanes) {
      Real* const result = target + pattern * (Width + 1);
      Values product;
      multiply(left, right, pattern, product);
      const Vector factor = normaliser(product, result);
      for (int state = 0; state < Width; ++state) {
        hn::Store(hn::Mul(product.states[state], factor), tag, result + state * lanes);
      }
    }
  }

  /// The target may be either operand.
  template <class Left, class Right>
  static HWY_NOINLINE void send(const Left left, const Right right, const Real* changes, int count,
                                Real* target, const Real* wanted_next) {
    constexpr int vectors = Width == 20 ? 2 : 1;
    for (int pattern = 0; pattern < count; pattern += vectors * lanes) {
      Real* const result = target + pattern * (Width + 1);
      for (int line = 0; line < vectors * lanes * (Width + 1); line += 64 / static_cast<int>(sizeof(Real))) {
        hwy::Prefetch(wanted_next + pattern * (Width + 1) + line);
      }
      std::array<Values, vectors> products;
      std::array<Vector, vectors> factors;
      for (int vector = 0; vector < vectors; ++vector) {
        multiply(left, right, pattern + vector * lanes, products[vector]);
        factors[vector] = normaliser(products[vector], result + vector * lanes * (Width + 1));
      }
      carry(changes, products, factors, result, lanes);
    }
  }

  static HWY_INLINE void add_to(Sums& sums, int pattern, Vector value, Wholes exponent, bool is_first) {
    exponent = hn::IfThenElse(hn::RebindMask(whole_tag, hn::Gt(value, hn::Zero(tag))), exponent,
                              hn::Set(whole_tag, exponent_of_zero));
    if (!is_first) {
      const Wholes old = hn::Load(whole_tag, &sums.exponents[pattern]);
      const Wholes larger = hn::Max(old, exponent);
      value = hn::MulAdd(value, power_of_two(hn::Sub(exponent, larger)),
                         hn::Mul(hn::Load(tag, &sums.values[pattern]), power_of_two(hn::Sub(old, larger))));
      exponent = larger;
    }
    hn::Store(value, tag, &sums.values[pattern]);
    hn::Store(exponent, whole_tag, &sums.exponents[pattern]);
  }

  template <class Left, class Right>
  static HWY_NOINLINE void add_category(const Left left, const Right right, const double* model, int count,
                                        bool is_first, Sums& sums) {
    std::array<Real, Width> frequencies;
    std::copy_n(model + ModelLayout::frequencies, Width, frequencies.begin());
    for (int pattern = 0; pattern < count; pattern += lanes) {
      Values product;
      multiply(left, right, pattern, product);
      Vector sum = hn::Zero(tag);
      for (int state = 0; state < Width; ++state) {
        sum = hn::MulAdd(hn::Set(tag, frequencies[state]), product.states[state], sum);
      }
      add_to(sums, pattern, sum, product.exponent, is_first);
    }
  }

  /// The sums stand for the varying sites, whose share is applied afterwards in doubles.
  static void add_invariable(const CpuTask<Real>& task, int first, int count, double factor, Sums& sums) {
    std::array<Real, Width> chances;
    for (int state = 0; state < Width; ++state) {
      chances[state] = static_cast<Real>(factor * task.model[ModelLayout::frequencies + state]);
    }
    const hn::Rebind<std::int32_t, Tag> words;
    for (int pattern = 0; pattern < count; pattern += lanes) {
      const auto narrow = hn::BitCast(
          words, hn::LoadU(hn::Rebind<StateSet, Tag>(), task.part->constant_states + first + pattern));
      Wholes states;
      if constexpr (sizeof(Real) == 4) {
        states = narrow;
      } else {
        states = hn::PromoteTo(whole_tag, narrow);
      }
      Vector sum = hn::Zero(tag);
      for (int state = 0; state < Width; ++state) {
        const auto is_allowed =
            hn::RebindMask(tag, hn::TestBit(states, hn::Set(whole_tag, Whole{1} << state)));
        sum = hn::Add(sum, hn::IfThenElseZero(is_allowed, hn::Set(tag, chances[state])));
      }
      add_to(sums, pattern, sum, hn::Zero(whole_tag), false);
    }
  }

  static double finish(const CpuTask<Real>& task, int first, int count, Sums& sums) {
    const CpuPart<Real>& part = *task.part;
    const double pinvar = task.model[ModelLayout::pinvar];
    const double share = (1 - pinvar) / part.categories;
    if (pinvar > 0) {
      add_invariable(task, first, count, pinvar / share, sums);
    }
    const double* const weights = part.weights + first;
    if (part.unobservable) {
      double probability = 0;
      for (int pattern = 0; pattern < count && weights[pattern] > 0; ++pattern) {
        probability += weights[pattern] *
                       std::ldexp(double{sums.values[pattern]}, static_cast<int>(sums.exponents[pattern]));
      }
      return share * probability;
    }
    // The logarithm of a number near 1 has a small error even in floats, and the power of two has none.
    for (int pattern = 0; pattern < count; pattern += lanes) {
      const Vector value =
          hn::Max(hn::Load(tag, &sums.values[pattern]), hn::Set(tag, std::numeric_limits<Real>::min()));
      const Wholes exponent = exponent_of(hn::Mul(value, hn::Set(tag, std::numbers::sqrt2_v<Real>)));
      hn::Store(hn::Log(tag, hn::Mul(value, power_of_two(hn::Neg(exponent)))), tag, &sums.values[pattern]);
      hn::Store(hn::Add(hn::Load(whole_tag, &sums.exponents[pattern]), exponent), whole_tag,
                &sums.exponents[pattern]);
    }
    return weigh(sums, weights, count, share == 1 ? 0 : std::log(share));
  }

  static double weigh(const Sums& sums, const double* weights, int count, double log_share) {
    const hn::CappedTag<double, 8> doubles;
    const hn::Rebind<Real, decltype(doubles)> reals;
    const hn::Rebind<Whole, decltype(doubles)> wholes;
    auto total = hn::Zero(doubles);
    auto lowest = hn::Zero(doubles);
    for (int pattern = 0; pattern < count; pattern += static_cast<int>(hn::Lanes(doubles))) {
      decltype(total) near_one;
      decltype(total) exponent;
      if constexpr (sizeof(Real) == 4) {
        near_one = hn::PromoteTo(doubles, hn::Load(reals, &sums.values[pattern]));
        exponent = hn::PromoteTo(doubles, hn::Load(wholes, &sums.exponents[pattern]));
      } else {
        near_one = hn::Load(reals, &sums.values[pattern]);
        exponent = hn::ConvertTo(doubles, hn::Load(wholes, &sums.exponents[pattern]));
      }
      const auto weight = hn::LoadU(doubles, weights + pattern);
      const auto site = hn::MulAdd(exponent, hn::Set(doubles, std::numbers::ln2),
                                   hn::Add(near_one, hn::Set(doubles, log_share)));
      total = hn::MulAdd(weight, site, total);
      lowest = hn::Min(lowest, hn::IfThenElseZero(hn::Gt(weight, hn::Zero(doubles)), exponent));
    }
    const bool has_zero = hn::GetLane(hn::MinOfLanes(doubles, lowest)) <= exponent_of_zero;
    return has_zero ? -HUGE_VAL : hn::GetLane(hn::SumOfLanes(doubles, total));
  }
};

template <class Real>
CpuKernels<Real> kernels_for(int width) {
  if (width == 4) {
    return {Pruner<Real, 4>::make_tables, Pruner<Real, 4>::walk};
  }
  if (width == 8) {
    return {Pruner<Real, 8>::make_tables, Pruner<Real, 8>::walk};
  }
  return {Pruner<Real, 20>::make_tables, Pruner<Real, 20>::walk};
}

CpuKernels<float> float_kernels(int width) {
  return kernels_for<float>(width);
}

CpuKernels<double> double_kernels(int width) {
  return kernels_for<double>(width);
}

}  // namespace
}  // namespace headrace::phylo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::phylo {
namespace {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

}  // namespace

template <>
CpuKernels<float> cpu_kernels(int width) {
  return HWY_DYNAMIC_DISPATCH(float_kernels)(width);
}

template <>
CpuKernels<double> cpu_kernels(int width) {
  return HWY_DYNAMIC_DISPATCH(double_kernels)(width);
}

}  // namespace headrace::phylo
#endif
