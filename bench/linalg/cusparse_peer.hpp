// cuSPARSE at its best: 32-bit indices, every format that it has, and its preprocessing.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "workloads.hpp"

namespace headrace::bench {

/// Arrays on the GPU. With `block` above 1 the entries are blocks, each row by row.
struct PeerMatrix {
  int rows = 0;  ///< Of blocks.
  int block = 1;
  Buffer<int> offsets{};
  Buffer<int> indices{};
  Buffer<double> values{};
};

/// From a square matrix on the host, whose blocks are full.
PeerMatrix peer_matrix(GpuExecutor& gpu, const Matrix& matrix, int block = 1);

/// y = (something) x, queued on the GPU.
using PeerStep = std::function<void(const double* x, double* y)>;

struct NamedStep {
  std::string name;
  PeerStep step;
};

/// The steps that it makes refer to it and to their matrices.
class Cusparse {
 public:
  explicit Cusparse(GpuExecutor& gpu);
  Cusparse(const Cusparse&) = delete;
  Cusparse& operator=(const Cusparse&) = delete;
  ~Cusparse();

  /// In CSR by its two algorithms, or in BSR.
  std::vector<NamedStep> products(const PeerMatrix& matrix);
  /// In COO, and in sliced ELL unless that would be mostly padding.
  std::vector<NamedStep> converted_products(const Matrix& matrix, const PeerMatrix& resident);

  PeerMatrix transposed(const PeerMatrix& matrix);

  /// Factors a copy, by IC(0) or ILU(0), and gives the two triangular solves.
  PeerStep preconditioner(const PeerMatrix& matrix, bool definite);

  /// CG or BiCGStab from zero, with cuBLAS for the vectors. Returns the iterations.
  int solve(const PeerStep& multiply, const PeerStep& precondition, bool definite, const Buffer<double>& b,
            Buffer<double>& x);

 private:
  struct Handles;
  GpuExecutor* gpu_;
  std::unique_ptr<Handles> handles_;
};

/// The median seconds of a step, among many that are queued together.
double seconds_of(Trial& trial, GpuExecutor& gpu, const std::function<void()>& step);

}  // namespace headrace::bench
