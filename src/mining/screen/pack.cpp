#include "mining/screen/coarse.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#define HEADRACE_LANES_FILE "mining/screen/pack.cpp"
#include "mining/screen/eights.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr double most_squares = 4e9;

struct Rounding {
  HEADRACE_LANES_INLINE explicit Rounding(double /*squares*/) {}
  HEADRACE_LANES_INLINE static float scale() { return 1; }
  HEADRACE_LANES_INLINE static double balance(int /*columns*/) { return 0x1p-12; }
  /// A tensor core's sum of 16 products is cut, not rounded, to at least 24 bits below the greatest of its
  /// terms.
  HEADRACE_LANES_INLINE static double summing(int columns) { return (columns + columns / 16 + 64) * 0x1p-22; }

#ifdef __CUDACC__
  HEADRACE_LANES_INLINE std::uint32_t bits(double value) const {
    return __half_as_ushort(__float2half_rn(static_cast<float>(value)));
  }
  HEADRACE_LANES_INLINE double value(std::uint32_t bits) const {
    return __half2float(__ushort_as_half(static_cast<unsigned short>(bits)));
  }
#else
  std::uint32_t bits(double value) const {
    return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  }
  double value(std::uint32_t bits) const { return std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)); }
#endif
};

/// Lane `4 (row % 8) + pair % 4` has the fragment's words of that row and of the one 8 below.
HEADRACE_LANES_INLINE int place_in_panel(int row, int pair) {
  return pair / 8 * 128 + (row % 8 * 4 + pair % 4) * 4 + pair % 8 / 4 * 2 + row / 8;
}

#else

constexpr double most_squares = 1e24;

/// A row's length becomes 32,000, so no value and no sum of products overflows.
class Rounding {
 public:
  HEADRACE_LANES_INLINE explicit Rounding(double squares)
      : scale_(static_cast<float>(std::max(std::sqrt(squares), 1e-9) / 32000)), per_scale_(1.0 / scale_) {}
  HEADRACE_LANES_INLINE float scale() const { return scale_; }
  HEADRACE_LANES_INLINE static double balance(int columns) { return std::sqrt(columns / 12.0) / 32000; }
  HEADRACE_LANES_INLINE static double summing(int /*columns*/) { return 0x1p-20; }

  HEADRACE_LANES_INLINE std::uint32_t bits(double value) const {
    return static_cast<std::uint16_t>(static_cast<int>(value * per_scale_ + 65536.5));
  }
  HEADRACE_LANES_INLINE double value(std::uint32_t bits) const {
    return static_cast<std::int16_t>(bits) * static_cast<double>(scale_);
  }

 private:
  float scale_;
  double per_scale_;
};

HEADRACE_LANES_INLINE int place_in_panel(int row, int pair) {
  return pair * Coarse::panel + row;
}

#endif

template <class T>
struct Packer {
  PackJob job;

  /// x is `(value - mean) * inner - centre * outer`, times `last`.
  struct Map {
    const T* values;
    const double* centre;
    double mean = 0;
    double inner = 1;
    double outer = 1;
    double last = 1;

    HEADRACE_LANES_INLINE double operator()(std::int64_t column) const {
      return ((values[column] - mean) * inner - centre[column] * outer) * last;
    }
  };

  HEADRACE_LANES_INLINE Map map_of(std::int64_t row) const {
    const Moments moments = job.source.moments[row];
    const double per_length = moments.squares > 0 ? 1 / std::sqrt(moments.squares) : 0;
    const bool is_product = job.measure == Measure::inner_product;
    const bool is_unit = is_product ? job.are_queries : job.measure != Measure::l2;
    return {row_of<T>(job.source.matrix, row),
            job.centre,
            moments.mean,
            is_unit ? per_length : 1,
            is_product && is_unit ? 0.0 : 1.0,
            is_product && is_unit ? 16 : job.scale};
  }

  /// Returns the squared error.
  HEADRACE_LANES_INLINE double round_row(int place, const Map& map, int columns, const Rounding& rounding,
                                         const Eight& eight) const {
    const Coarse& coarse = job.coarse;
    std::uint32_t* const words = coarse.words + std::int64_t{place - place % Coarse::panel} * coarse.pairs;
    double error = 0;
    for (int pair = eight.lane; pair < coarse.pairs; pair += eight.size) {
      const double one = 2 * pair < columns ? map(2 * pair) : 0;
      const double other = 2 * pair + 1 < columns ? map(2 * pair + 1) : 0;
      const std::uint32_t low = rounding.bits(one);
      const std::uint32_t high = rounding.bits(other);
      words[place_in_panel(place % Coarse::panel, pair)] = low | high << 16;
      error += (one - rounding.value(low)) * (one - rounding.value(low)) +
               (other - rounding.value(high)) * (other - rounding.value(high));
    }
    return eight.total(error);
  }

  HEADRACE_LANES_INLINE void operator()(std::int64_t item, const Eight& eight) const {
    const Coarse& coarse = job.coarse;
    const auto place = static_cast<int>(item);
    const auto columns = static_cast<int>(job.source.matrix.columns);
    const bool exists = place < coarse.count;
    const std::int64_t row = !exists                 ? 0
                             : job.chosen != nullptr ? job.chosen[place]
                                                     : item * job.stride % job.source.matrix.rows;
    const Map map = map_of(row);
    const double squares =
        exists ? eight.sum(columns, [&](auto column) { return map(column) * map(column); }) : 0;
    const bool is_wild = !(squares < most_squares);
    const Rounding rounding(is_wild ? 0 : squares);
    const double error = round_row(place, map, exists && !is_wild ? columns : 0, rounding, eight);
    const bool is_product = job.measure == Measure::inner_product;
    const double toward_centre =
        is_product && job.are_queries
            ? eight.sum(columns, [&](auto column) { return map(column) * job.centre[column]; })
            : 0;
    if (!eight.leads()) {
      return;
    }
    const double raw_squares = job.source.moments[row].squares;
    // The exact value's own rounding is a share of the rows' lengths before they were centred.
    const double uncentred = job.measure == Measure::l2
                                 ? 0
                                 : map.last * map.last * map.inner * map.inner * raw_squares +
                                       toward_centre * toward_centre * job.scale * job.scale;
    const double reach = std::sqrt(squares) + std::sqrt(error);
    const double balance = rounding.balance(columns);
    const double slack = 1.001 * (error / balance + (balance + rounding.summing(columns)) * reach * reach +
                                  (columns + 16) * 0x1p-48 * uncentred) +
                         1e-12;
    // A row of zeros is as far from all as one at a right angle.
    const bool has_lengths = job.measure == Measure::l2 || job.measure == Measure::cosine;
    const double length =
        !has_lengths
            ? 0
            : squares + (job.measure == Measure::cosine && raw_squares == 0 ? job.scale * job.scale : 0);
    const bool is_lost = is_wild || !(slack + length < 1e25);
    coarse.scales[place] = rounding.scale();
    coarse.slacks[place] =
        is_lost ? wild_bias : static_cast<float>(slack + (length - squares > 0 ? 0x1p-10 * length : 0));
    coarse.biases[place] = !exists   ? -wild_bias
                           : is_lost ? wild_bias
                                     : static_cast<float>((coarse.slacks[place] - length) / 2);
    coarse.offsets[place] = is_lost ? 0 : has_lengths ? length / 2 : -toward_centre * job.scale;
    coarse.slopes[place] = is_product ? -16 * map.inner * job.scale
                                      : job.scale * job.scale *
                                            (job.measure == Measure::correlation ? 1
                                             : job.measure == Measure::l2        ? -0.5
                                                                                 : -1);
  }
};

void pack_rows(Executor& executor, const PackJob& job) {
  const std::int64_t count = round_up(job.coarse.count, Coarse::row_padding);
  const std::int64_t length = 4 * job.source.matrix.columns;
  job.source.matrix.is_single ? for_eights(executor, count, length, Packer<float>{job})
                              : for_eights(executor, count, length, Packer<double>{job});
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(pack_rows);

void pack(kernel::ThisExecutor& executor, const PackJob& job) {
  HEADRACE_LANES_DISPATCH(pack_rows)(executor, job);
}

}  // namespace headrace::mining
#endif
