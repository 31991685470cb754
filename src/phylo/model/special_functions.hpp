#pragma once

#include <span>

namespace headrace::phylo {

/// Unlike std::lgamma it writes no global variable.
double log_gamma(double value);

/// The log of the mean of the exponentials.
double log_mean_exp(std::span<const double> logs);

/// The mean rates of equally likely slices of the gamma distribution with a mean of 1 (Yang 1994).
void gamma_rates(double shape, std::span<double> rates);

/// Of a symmetric matrix, which is destroyed, by Jacobi's rotations. Each row of `vectors` is one.
void eigen_decompose(std::span<double> matrix, std::span<double> values, std::span<double> vectors);

}  // namespace headrace::phylo
