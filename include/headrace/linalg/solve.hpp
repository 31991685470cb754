// Sparse linear systems, A x = b.
//
// `solve` does it all. To reuse work, make an Analysis for the pattern, a Factorization for each set of
// values, and call its `solve` for each right-hand side. None of them may outlive the context.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"
#include "headrace/linalg/spmv.hpp"

namespace headrace::linalg {

enum class Method : std::uint8_t { automatic, cg, bicgstab, gmres, ldlt };
enum class Preconditioner : std::uint8_t { automatic, none, jacobi, ic0, ilu0 };
enum class Ordering : std::uint8_t { automatic, natural, amd, color, metis };

std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Ordering ordering);

struct AnalysisOptions {
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  Ordering ordering = Ordering::automatic;  ///< Of a complete or incomplete factorisation.
  Storage storage = Storage::automatic;
  /// Above 1, IC(0) and ILU(0) work on square blocks of this size. With 0 and an automatic ordering they do
  /// so if the matrix is made of full blocks.
  int block = 0;
};

struct StopOptions {
  std::optional<double> tolerance{};  ///< On |b - A x| / |b|. By default 1e-8, or 1e-5 in single precision.
  std::int64_t max_iterations = 10'000;
  int restart = 0;         ///< Of GMRES. With 0 it is 50, or up to 1000 for a small matrix.
  bool use_guess = false;  ///< Start from what x holds, and not from zero.
};

/// What an analysis chose, with nothing left automatic, and what it found.
struct Plan {
  AnalysisOptions options{};
  Device device{};
  /// The longest chain of rows in an incomplete factor L, or the depth of the tree of supernodes.
  std::int64_t levels = 0;
  bool matched = false;             ///< The rows were permuted to clear the diagonal of zeros.
  std::int64_t factor_entries = 0;  ///< Of LDLT's L, if no pivot is delayed.
};

struct Inertia {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t zero = 0;

  bool operator==(const Inertia&) const = default;
};

struct FactorReport {
  double shift = 0;                  ///< An incomplete factorisation is that of A + shift diag(A).
  std::optional<Inertia> inertia{};  ///< This and the next two are LDLT's.
  double log_abs_det = 0;            ///< Minus infinity for a singular matrix.
  std::int64_t delayed_pivots = 0;
};

enum class Outcome : std::uint8_t {
  converged,
  out_of_iterations,
  stagnated,
  breakdown,
  indefinite,
  singular,
  not_finite
};

std::string_view to_string(Outcome outcome);

/// Of several right-hand sides, it is that of the worst.
struct SolveReport {
  Outcome outcome = Outcome::converged;
  std::string message{};        ///< Unless it converged: why not, and what to try.
  std::int64_t iterations = 0;  ///< With LDLT, the steps of refinement.
  double residual = 0;          ///< |b - A x| / |b|, computed anew from the x that is returned.
  double tolerance = 0;
  /// The residual at the start and after each iteration, as the method's own recurrence has it.
  std::vector<double> history{};
  Plan plan{};
  FactorReport factors{};
  std::vector<std::string> notes{};  ///< Of methods that were tried and given up.

  bool converged() const { return outcome == Outcome::converged; }
};

template <Real T>
class Factorization;

/// The choice of a method and a device, the ordering, and the schedule or the tree. It keeps a copy of the
/// matrix.
template <Real T>
class Analysis {
 public:
  /// Throws InputError if the matrix is malformed or not finite, or if the options do not suit it.
  Analysis(Context& context, const SparseView<T>& matrix, const AnalysisOptions& options = {});

  const Plan& plan() const;

 private:
  friend class Factorization<T>;
  struct State;
  std::shared_ptr<const State> state_;
};

template <Real T>
class Factorization {
 public:
  /// Of the values that were analysed.
  explicit Factorization(const Analysis<T>& analysis);
  /// Of other values for the same pattern.
  Factorization(const Analysis<T>& analysis, View<const T> values, Memory memory = Memory::host);
  Factorization(Factorization&&) noexcept;
  Factorization& operator=(Factorization&&) noexcept;
  ~Factorization();

  const FactorReport& report() const;

  /// b and x have one or more columns, one after another. A solve that fails says so in its report, and
  /// leaves its best iterate in x.
  SolveReport solve(View<const T> b, View<T> x, const StopOptions& options = {},
                    Memory memory = Memory::host);

  /// z = inv(M) r, where M is the product of the factors: the preconditioner, or with LDLT the matrix.
  void apply(View<const T> r, View<T> z, Memory memory = Memory::host);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct SolveOptions {
  AnalysisOptions analysis{};
  StopOptions stop{};
};

/// b and x are where the matrix is. If the method is automatic and the first choice fails, it tries a
/// sturdier.
template <Real T>
SolveReport solve(Context& context, const SparseView<T>& matrix, std::type_identity_t<View<const T>> b,
                  std::type_identity_t<View<T>> x, const SolveOptions& options = {});

}  // namespace headrace::linalg
