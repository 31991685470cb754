// Dense Cholesky factors, A = L L', of one matrix or of a batch.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// `count` matrices one after another, each column by column.
template <Real T>
struct SquareMatrices {
  View<T> values{};
  std::int64_t size = 0;
  std::int64_t count = 1;
  Memory memory = Memory::host;
};

enum class CholAlgorithm : std::uint8_t {
  automatic,
  tiles,     ///< Our own kernels, on either device.
  cusolver,  ///< This and the next need a GPU.
  hybrid,    ///< The CPU factors panels while the GPU updates. It streams a matrix that the GPU cannot hold.
};

std::string_view to_string(CholAlgorithm algorithm);

struct CholOptions {
  CholAlgorithm algorithm = CholAlgorithm::automatic;
  /// Does just as LAPACK does: it neither reads nor writes above the diagonal, and takes any pivot above 0.
  /// Otherwise L gets zeros there, and a matrix is refused if it is not symmetric, or if a pivot is no more
  /// than rounding.
  bool lower_only = false;
};

struct CholReport {
  CholAlgorithm algorithm = CholAlgorithm::tiles;
  Device device{};
};

class NotDefinite : public InputError {
 public:
  /// Both count from 0. The message counts from 1, as LAPACK does, and begins with `name`.
  NotDefinite(const std::string& name, std::int64_t matrix, std::int64_t pivot);

  std::int64_t matrix() const { return matrix_; }
  std::int64_t pivot() const { return pivot_; }

 private:
  std::int64_t matrix_;
  std::int64_t pivot_;
};

/// Overwrites each matrix with its L. Throws NotDefinite for the first that has none, and then the values are
/// lost.
template <Real T>
CholReport chol(Context& context, const SquareMatrices<T>& matrices, const CholOptions& options = {});

/// Overwrites b with inv(A) b, given A's factor. For each matrix in turn b has the same number of columns.
template <Real T>
void chol_solve(Context& context, const SquareMatrices<T>& factors, View<T> b);

}  // namespace headrace::linalg
