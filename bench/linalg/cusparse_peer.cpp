#include "cusparse_peer.hpp"

// Its incomplete factorisations and block solves are marked as deprecated, and have no successors.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "headrace/core/integers.hpp"

namespace headrace::bench {
namespace {

constexpr double one = 1;
constexpr double zero = 0;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr auto index_type = CUSPARSE_INDEX_32I;
constexpr auto from_zero = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto by_rows = CUSPARSE_DIRECTION_ROW;
constexpr auto by_levels = CUSPARSE_SOLVE_POLICY_USE_LEVEL;

void check(int status) {
  if (status != 0) {
    throw std::runtime_error("cuSPARSE or cuBLAS failed with the status " + std::to_string(status));
  }
}

/// Calls `create(&handle, arguments...)`, and destroys the handle with its last copy.
template <class Create, class Destroy, class Object, class... Arguments>
std::shared_ptr<Object> own(Create create, Destroy destroy, Object* handle, Arguments... arguments) {
  check(create(&handle, arguments...));
  return {handle, destroy};
}

using Descriptor = std::shared_ptr<cusparseSpMatDescr>;

template <class T>
T* writable(const Buffer<T>& buffer) {
  return const_cast<T*>(buffer.data());
}

Descriptor describe(const PeerMatrix& matrix) {
  return own(cusparseCreateCsr, cusparseDestroySpMat, cusparseSpMatDescr_t(), matrix.rows, matrix.rows,
             matrix.indices.size(), writable(matrix.offsets), writable(matrix.indices),
             writable(matrix.values), index_type, index_type, from_zero, CUDA_R_64F);
}

std::shared_ptr<cusparseMatDescr> old_descriptor(cusparseFillMode_t triangle = CUSPARSE_FILL_MODE_UPPER,
                                                 bool unit = false) {
  auto descriptor = own(cusparseCreateMatDescr, cusparseDestroyMatDescr, cusparseMatDescr_t());
  check(cusparseSetMatFillMode(descriptor.get(), triangle));
  check(
      cusparseSetMatDiagType(descriptor.get(), unit ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT));
  return descriptor;
}

/// The two vectors of a step, and its workspace.
struct Operands {
  Operands(GpuExecutor& gpu, int rows)
      : spare(gpu, 2 * std::int64_t{rows}),
        x(own(cusparseCreateDnVec, cusparseDestroyDnVec, cusparseDnVecDescr_t(), rows, spare.data(),
              CUDA_R_64F)),
        y(own(cusparseCreateDnVec, cusparseDestroyDnVec, cusparseDnVecDescr_t(), rows, spare.data() + rows,
              CUDA_R_64F)) {}

  void point_at(const double* from, double* to) const {
    check(cusparseDnVecSetValues(x.get(), const_cast<double*>(from)));
    check(cusparseDnVecSetValues(y.get(), to));
  }

  Buffer<double> spare;
  std::shared_ptr<cusparseDnVecDescr> x;
  std::shared_ptr<cusparseDnVecDescr> y;
  Buffer<char> room;
};

PeerStep generic_product(GpuExecutor& gpu, cusparseHandle_t handle, const Descriptor& matrix, int rows,
                         cusparseSpMVAlg_t algorithm, const std::shared_ptr<void>& arrays = {}) {
  const auto operands = std::make_shared<Operands>(gpu, rows);
  const auto call = [=](auto routine, auto last) {
    check(routine(handle, plain, &one, matrix.get(), operands->x.get(), &zero, operands->y.get(), CUDA_R_64F,
                  algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  operands->room = Buffer<char>(gpu, static_cast<std::int64_t>(bytes) + 1);
  call(cusparseSpMV_preprocess, operands->room.data());
  return [call, operands, arrays](const double* x, double* y) {
    operands->point_at(x, y);
    call(cusparseSpMV, operands->room.data());
  };
}

PeerStep triangular_solve(GpuExecutor& gpu, cusparseHandle_t handle,
                          const std::shared_ptr<PeerMatrix>& factors, cusparseFillMode_t triangle,
                          bool unit) {
  const Descriptor matrix = describe(*factors);
  cusparseDiagType_t diagonal = unit ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
  check(cusparseSpMatSetAttribute(matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &triangle, sizeof(triangle)));
  check(cusparseSpMatSetAttribute(matrix.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof(diagonal)));
  const auto plan = own(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr, cusparseSpSVDescr_t());
  const auto operands = std::make_shared<Operands>(gpu, factors->rows);
  const auto call = [=](auto routine, auto... last) {
    check(routine(handle, plain, &one, matrix.get(), operands->x.get(), operands->y.get(), CUDA_R_64F,
                  CUSPARSE_SPSV_ALG_DEFAULT, plan.get(), last...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  operands->room = Buffer<char>(gpu, static_cast<std::int64_t>(bytes) + 1);
  call(cusparseSpSV_analysis, operands->room.data());
  return [call, operands, factors](const double* x, double* y) {
    operands->point_at(x, y);
    call(cusparseSpSV_solve);
  };
}

PeerStep block_solve(GpuExecutor& gpu, cusparseHandle_t handle, const std::shared_ptr<PeerMatrix>& factors,
                     cusparseFillMode_t triangle, bool unit) {
  const auto descriptor = old_descriptor(triangle, unit);
  const auto plan = own(cusparseCreateBsrsv2Info, cusparseDestroyBsrsv2Info, bsrsv2Info_t());
  const auto blocks = static_cast<int>(factors->indices.size());
  const auto prepare = [&](auto routine, auto... last) {
    check(routine(handle, by_rows, plain, factors->rows, blocks, descriptor.get(), factors->values.data(),
                  factors->offsets.data(), factors->indices.data(), factors->block, plan.get(), last...));
  };
  int bytes = 0;
  prepare(cusparseDbsrsv2_bufferSize, &bytes);
  const auto room = std::make_shared<Buffer<char>>(gpu, bytes);
  prepare(cusparseDbsrsv2_analysis, by_levels, room->data());
  return [=](const double* x, double* y) {
    check(cusparseDbsrsv2_solve(handle, by_rows, plain, factors->rows, blocks, &one, descriptor.get(),
                                factors->values.data(), factors->offsets.data(), factors->indices.data(),
                                factors->block, plan.get(), x, y, by_levels, room->data()));
  };
}

/// The three routines of an incomplete factorisation, each called with `arguments` first.
template <class Size, class Analyse, class Factor, class... Arguments>
void factor_in_place(GpuExecutor& gpu, Size size, Analyse analyse, Factor factor, Arguments... arguments) {
  int bytes = 0;
  check(size(arguments..., &bytes));
  Buffer<char> room(gpu, bytes);
  check(analyse(arguments..., by_levels, room.data()));
  check(factor(arguments..., by_levels, room.data()));
}

template <class T>
Buffer<T> copy_of(GpuExecutor& gpu, const Buffer<T>& from) {
  Buffer<T> copy(gpu, from.size());
  gpu.copy(copy.data(), from.data(), sizeof(T) * from.size());
  return copy;
}

}  // namespace

PeerMatrix peer_matrix(GpuExecutor& gpu, const Matrix& matrix, int block) {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  for (std::int64_t row = 0; row < matrix.rows; row += block) {
    for (std::int64_t first = 0; block > 1 && first < matrix.offsets[row + 1] - matrix.offsets[row];
         first += block) {
      indices.push_back(matrix.indices[matrix.offsets[row] + first] / block);
      for (int element = 0; element < block * block; ++element) {
        values.push_back(matrix.values[matrix.offsets[row + element / block] + first + element % block]);
      }
    }
    offsets.push_back(narrow<int>(matrix.offsets[row + block] / block / block));
  }
  return {static_cast<int>(matrix.rows / block),
          block,
          {gpu, view_of(offsets)},
          {gpu, view_of(block > 1 ? std::as_const(indices) : matrix.indices)},
          {gpu, view_of(block > 1 ? std::as_const(values) : matrix.values)}};
}

struct Cusparse::Handles {
  std::shared_ptr<cusparseContext> sparse = own(cusparseCreate, cusparseDestroy, cusparseHandle_t());
  std::shared_ptr<cublasContext> dense = own(cublasCreate, cublasDestroy, cublasHandle_t());
};

Cusparse::Cusparse(GpuExecutor& gpu) : gpu_(&gpu), handles_(std::make_unique<Handles>()) {
  check(cusparseSetStream(handles_->sparse.get(), gpu.activate()));
  check(cublasSetStream(handles_->dense.get(), gpu.activate()));
}

Cusparse::~Cusparse() = default;

std::vector<NamedStep> Cusparse::products(const PeerMatrix& matrix) {
  auto* const handle = handles_->sparse.get();
  if (matrix.block == 1) {
    return {{"CSR", generic_product(*gpu_, handle, describe(matrix), matrix.rows, CUSPARSE_SPMV_CSR_ALG1)},
            {"CSR 2", generic_product(*gpu_, handle, describe(matrix), matrix.rows, CUSPARSE_SPMV_CSR_ALG2)}};
  }
  return {{"BSR", [handle, &matrix, descriptor = old_descriptor()](const double* x, double* y) {
             check(cusparseDbsrmv(handle, by_rows, plain, matrix.rows, matrix.rows,
                                  static_cast<int>(matrix.indices.size()), &one, descriptor.get(),
                                  matrix.values.data(), matrix.offsets.data(), matrix.indices.data(),
                                  matrix.block, x, &zero, y));
           }}};
}

std::vector<NamedStep> Cusparse::converted_products(const Matrix& matrix, const PeerMatrix& resident) {
  auto* const handle = handles_->sparse.get();
  const int rows = resident.rows;
  const auto entries = static_cast<int>(resident.indices.size());
  const auto coo_rows = std::make_shared<Buffer<int>>(*gpu_, entries);
  check(cusparseXcsr2coo(handle, resident.offsets.data(), entries, rows, coo_rows->data(), from_zero));
  const Descriptor coo = own(cusparseCreateCoo, cusparseDestroySpMat, cusparseSpMatDescr_t(), rows, rows,
                             entries, coo_rows->data(), writable(resident.indices), writable(resident.values),
                             index_type, from_zero, CUDA_R_64F);
  std::vector<NamedStep> steps{
      {"COO", generic_product(*gpu_, handle, coo, rows, CUSPARSE_SPMV_COO_ALG1, coo_rows)}};

  constexpr int slice = 32;
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  for (int row = 0; row < rows; ++row) {
    for (std::int64_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      const std::int64_t place = offsets.back() + (entry - matrix.offsets[row]) * slice + row % slice;
      if (place > 3 * std::int64_t{entries}) {
        return steps;
      }
      indices.resize(std::max(std::ssize(indices), round_up(place + 1, slice)), -1);
      values.resize(indices.size());
      indices[place] = matrix.indices[entry];
      values[place] = matrix.values[entry];
    }
    if (row % slice == slice - 1 || row == rows - 1) {
      offsets.push_back(static_cast<int>(indices.size()));
    }
  }
  const auto arrays = std::make_shared<PeerMatrix>(
      PeerMatrix{rows, 1, {*gpu_, view_of(offsets)}, {*gpu_, view_of(indices)}, {*gpu_, view_of(values)}});
  const Descriptor sell =
      own(cusparseCreateSlicedEll, cusparseDestroySpMat, cusparseSpMatDescr_t(), rows, rows, entries,
          std::ssize(values), slice, arrays->offsets.data(), arrays->indices.data(), arrays->values.data(),
          index_type, index_type, from_zero, CUDA_R_64F);
  steps.push_back({"SELL", generic_product(*gpu_, handle, sell, rows, CUSPARSE_SPMV_SELL_ALG1, arrays)});
  return steps;
}

PeerMatrix Cusparse::transposed(const PeerMatrix& matrix) {
  const auto entries = static_cast<int>(matrix.indices.size());
  PeerMatrix result{matrix.rows, 1, {*gpu_, matrix.rows + 1}, {*gpu_, entries}, {*gpu_, entries}};
  const auto call = [&](auto routine, auto last) {
    check(routine(handles_->sparse.get(), matrix.rows, matrix.rows, entries, matrix.values.data(),
                  matrix.offsets.data(), matrix.indices.data(), result.values.data(), result.offsets.data(),
                  result.indices.data(), CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, from_zero,
                  CUSPARSE_CSR2CSC_ALG1, last));
  };
  std::size_t bytes = 0;
  call(cusparseCsr2cscEx2_bufferSize, &bytes);
  Buffer<char> room(*gpu_, static_cast<std::int64_t>(bytes));
  call(cusparseCsr2cscEx2, room.data());
  return result;
}

PeerStep Cusparse::preconditioner(const PeerMatrix& matrix, bool definite) {
  auto* const handle = handles_->sparse.get();
  const auto lower =
      std::make_shared<PeerMatrix>(PeerMatrix{matrix.rows, matrix.block, copy_of(*gpu_, matrix.offsets),
                                              copy_of(*gpu_, matrix.indices), copy_of(*gpu_, matrix.values)});
  std::shared_ptr<PeerMatrix> upper = lower;
  const auto general = old_descriptor();
  const auto entries = static_cast<int>(matrix.indices.size());
  // A solve with a transpose is far slower than one with a stored U, which for blocks only ILU gives.
  const bool cholesky = definite && matrix.block == 1;
  if (cholesky) {
    const auto plan = own(cusparseCreateCsric02Info, cusparseDestroyCsric02Info, csric02Info_t());
    factor_in_place(*gpu_, cusparseDcsric02_bufferSize, cusparseDcsric02_analysis, cusparseDcsric02, handle,
                    matrix.rows, entries, general.get(), lower->values.data(), lower->offsets.data(),
                    lower->indices.data(), plan.get());
    upper = std::make_shared<PeerMatrix>(transposed(*lower));
  } else if (matrix.block == 1) {
    const auto plan = own(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info, csrilu02Info_t());
    factor_in_place(*gpu_, cusparseDcsrilu02_bufferSize, cusparseDcsrilu02_analysis, cusparseDcsrilu02,
                    handle, matrix.rows, entries, general.get(), lower->values.data(), lower->offsets.data(),
                    lower->indices.data(), plan.get());
  } else {
    const auto plan = own(cusparseCreateBsrilu02Info, cusparseDestroyBsrilu02Info, bsrilu02Info_t());
    factor_in_place(*gpu_, cusparseDbsrilu02_bufferSize, cusparseDbsrilu02_analysis, cusparseDbsrilu02,
                    handle, by_rows, matrix.rows, entries, general.get(), lower->values.data(),
                    lower->offsets.data(), lower->indices.data(), matrix.block, plan.get());
  }
  const auto solver = matrix.block == 1 ? triangular_solve : block_solve;
  return [forward = solver(*gpu_, handle, lower, CUSPARSE_FILL_MODE_LOWER, !cholesky),
          backward = solver(*gpu_, handle, upper, CUSPARSE_FILL_MODE_UPPER, false),
          halfway = std::make_shared<Buffer<double>>(*gpu_, matrix.rows * matrix.block)](const double* r,
                                                                                         double* z) {
    forward(r, halfway->data());
    backward(halfway->data(), z);
  };
}

int Cusparse::solve(const PeerStep& multiply, const PeerStep& precondition, bool definite,
                    const Buffer<double>& b, Buffer<double>& x) {
  constexpr int most_iterations = 5000;
  auto* const blas = handles_->dense.get();
  const auto size = static_cast<int>(b.size());
  const auto dot = [&](const Buffer<double>& left, const Buffer<double>& right) {
    double result = 0;
    check(cublasDdot(blas, size, left.data(), 1, right.data(), 1, &result));
    return result;
  };
  // to = keep to + factor from, in one pass.
  const auto add = [&](Buffer<double>& to, double factor, const Buffer<double>& from, double keep = 1) {
    check(keep == 1 ? cublasDaxpy(blas, size, &factor, from.data(), 1, to.data(), 1)
                    : cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, size, 1, &keep, to.data(), size, &factor,
                                  from.data(), size, to.data(), size));
  };
  Buffer<double> r = copy_of(*gpu_, b);
  Buffer<double> p(*gpu_, size);
  Buffer<double> v(*gpu_, size);
  Buffer<double> z(*gpu_, size);
  Buffer<double> t(*gpu_, size);
  for (Buffer<double>* vector : {&x, &p, &v}) {
    vector->fill_bytes(0);
  }
  const double goal = tolerance * tolerance * dot(b, b);
  int iterations = 0;
  for (double rho = 1, alpha = 1, omega = 1; iterations < most_iterations && dot(r, r) > goal; ++iterations) {
    if (definite) {
      precondition(r.data(), z.data());
      const double before = std::exchange(rho, dot(r, z));
      add(p, 1, z, rho / before);
      multiply(p.data(), v.data());
      alpha = rho / dot(p, v);
      add(x, alpha, p);
      add(r, -alpha, v);
      continue;
    }
    const double before = std::exchange(rho, dot(b, r));
    add(p, -omega, v);
    add(p, 1, r, rho / before * alpha / omega);
    precondition(p.data(), z.data());
    multiply(z.data(), v.data());
    alpha = rho / dot(b, v);
    add(x, alpha, z);
    add(r, -alpha, v);
    precondition(r.data(), z.data());
    multiply(z.data(), t.data());
    omega = dot(t, r) / dot(t, t);
    add(x, omega, z);
    add(r, -omega, t);
  }
  return iterations;
}

double seconds_of(Trial& trial, GpuExecutor& gpu, const std::function<void()>& step) {
  int rounds = 1;
  const auto run = [&] {
    for (int round = 0; round < rounds; ++round) {
      step();
    }
    gpu.synchronize();
  };
  rounds = std::clamp(static_cast<int>(0.005 / trial.time(run, {1})), 2, 200);
  return trial.time(run) / rounds;
}

}  // namespace headrace::bench
