// The correlations between all rows of a table, in double precision.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

enum class Method : std::uint8_t { pearson, spearman };

struct CorrOptions {
  Method method = Method::pearson;
  double min_r = -1;
  bool absolute = false;  ///< The threshold and the order are those of |r|.
  std::int64_t top = 0;   ///< If it is not 0, only so many of the strongest.
  bool pairwise = false;  ///< NaN is a missing value, and a pair has the columns that both rows have.
};

struct Pair {
  std::int32_t first;
  std::int32_t second;  ///< The greater.
  double r;
};

struct CorrReport {
  Device device = Device::cpu();
  std::int64_t pairs = 0;
  std::int64_t tested = 0;                    ///< The pairs of rows that are not constant.
  std::vector<std::int32_t> constant_rows{};  ///< They have no correlation.
};

/// Gives `take` the pairs, a run at a time, in the order of their rows, or with `top` from the strongest on.
/// The matrix is on the host.
CorrReport corr(Context& context, const Matrix& rows, const CorrOptions& options,
                const std::function<void(std::span<const Pair>)>& take);

/// On the ranks other than 0: does their share of each `corr`, until they are dismissed.
void assist(Context& context);

/// The columns in which neither row is NaN.
std::int64_t shared_columns(const Matrix& rows, const Pair& pair);

/// Two-sided, from Student's distribution, as SciPy has it for either method. It is NaN for fewer than 3
/// samples.
double p_value(double r, std::int64_t samples);

/// Benjamini and Hochberg's rates, for some of so many tests. Unless they are all, each is an upper bound.
std::vector<double> false_discovery_rates(std::span<const double> p_values, std::int64_t tests);

/// All of it, with NaN where there is no correlation. The threshold and `top` are not used.
std::vector<double> correlation_matrix(Context& context, const Matrix& rows, const CorrOptions& options,
                                       CorrReport* report = nullptr);

io::Figure draw_heat_map(std::span<const double> matrix, const std::vector<std::string>& names);

}  // namespace headrace::mining
