#pragma once

#include <array>
#include <span>
#include <string_view>

namespace headrace::phylo {

// An empirical amino-acid substitution model. States are in the order ARNDCQEGHILKMFPSTWYV.
struct ProteinMatrix {
  std::string_view name;
  // The symmetric exchangeabilities on an arbitrary scale: the lower triangle by rows (R-A; N-A N-R; ...).
  std::array<double, 190> exchange;
  // The stationary frequencies as published: rounded, so their sum need not be exactly one.
  std::array<double, 20> frequencies;
};

// The models jones, dayhoff, mtrev, mtmam, wag, rtrev, cprev, vt, blosum and lg, in that order.
std::span<const ProteinMatrix> protein_matrices();

}  // namespace headrace::phylo
