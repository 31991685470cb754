#pragma once

#include <cstdint>

#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// What an entry off the diagonal adds at its transposed place.
enum class Mirror : std::uint8_t { none, same, negated };

/// As `from_triplets`. A matrix with a mirror must be square.
SparseMatrix<double> assemble(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                              View<const Triplet> triplets, Mirror mirror);

}  // namespace headrace::linalg
