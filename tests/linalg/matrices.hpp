// Generated matrices of any size, for the tests and the benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// A number from 0 to 1 that depends on the key alone.
double uniform(std::uint64_t key);

/// From -1 to 1.
std::vector<double> random_vector(std::int64_t size, std::uint64_t seed);

/// The Laplacian of a cube of `side`^3 points with a fixed boundary, by the stencil of 7 or of 27 points.
SparseMatrix<double> poisson(int side, int points = 7);

/// Linear elasticity on trilinear bricks, with three unknowns at each of `side`^3 nodes, and one face
/// clamped.
SparseMatrix<double> elasticity(int side);

/// The Jacobian of three phases' flow between `side`^3 cells, in blocks of 3 by 3. The permeability spans six
/// decades in channels and layers. Each well adds a row of blocks, and reaches a whole column of cells.
SparseMatrix<double> reservoir(int side);

/// A Graph500 R-MAT graph of 2^scale vertices in random order, with 16 edges drawn for each and duplicates
/// dropped.
SparseMatrix<double> rmat(CpuExecutor& cpu, int scale);

/// Of an undirected graph with no loops, with `ground` added to the diagonal.
SparseMatrix<double> laplacian(const SparseMatrix<double>& graph, double ground);

/// A saddle point: Poisson's matrix, bordered by constraints on a third as many differences of its unknowns.
SparseMatrix<double> saddle_point(CpuExecutor& cpu, int side);

/// Symmetric and positive definite, column by column.
std::vector<double> definite_matrices(int size, std::int64_t count);

/// By the plainest loop.
std::vector<double> times(const SparseMatrix<double>& matrix, const std::vector<double>& x);
double norm(const std::vector<double>& vector);
/// |one - other| / |other|.
double distance(const std::vector<double>& one, const std::vector<double>& other);

}  // namespace headrace::linalg
