// Products, triangular solves and preconditioned solvers beside cuSPARSE. All arrays begin and end on the
// GPU.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cusparse_peer.hpp"
#include "headrace/core/stopwatch.hpp"
#include "linalg/matrices.hpp"
#include "linalg/solve/scheme.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::bench {
namespace {

using linalg::Ordering;
using linalg::Storage;

Peer fastest(const std::vector<Peer>& peers) {
  return std::ranges::min(peers, {}, &Peer::value);
}

void time_product(Trial& trial, const Workload& workload) {
  Context context = trial.gpu();
  GpuExecutor& gpu = context.gpu();
  const Matrix& matrix = matrix_of(workload, context.cpu());
  const std::vector<double> host_x = linalg::random_vector(matrix.columns, 1);
  const std::vector<double> expected = linalg::times(matrix, host_x);
  const Buffer<double> x(gpu, view_of(host_x));
  Buffer<double> y(gpu, matrix.rows);
  const auto microseconds = [&](const std::function<void()>& step) {
    y.fill_bytes(0);
    const double seconds = seconds_of(trial, gpu, step);
    check_answer("the product", linalg::distance(y.download(), expected) < 1e-14);
    return 1e6 * seconds;
  };

  Cusparse cusparse(gpu);
  const PeerMatrix csr = peer_matrix(gpu, matrix);
  const PeerMatrix bsr = workload.block > 1 ? peer_matrix(gpu, matrix, workload.block) : PeerMatrix();
  std::vector<Peer> peers;
  for (const auto& steps : {cusparse.products(csr), cusparse.converted_products(matrix, csr),
                            workload.block > 1 ? cusparse.products(bsr) : std::vector<NamedStep>()}) {
    for (const NamedStep& each : steps) {
      peers.push_back({"cuSPARSE " + each.name, microseconds([&] { each.step(x.data(), y.data()); })});
    }
  }
  for (const Storage storage : {Storage::automatic, Storage::csr, Storage::hmec}) {
    linalg::Product<double> product(context, matrix.view(), {storage});
    const bool automatic = storage == Storage::automatic;
    const double time = microseconds([&] { product.multiply(x.view(), y.view(), Memory::gpu); });
    trial.report({.name = fmt::format("{}{}", automatic ? "auto: " : "", to_string(product.storage())),
                  .value = time,
                  .unit = "us",
                  .lower_is_better = true,
                  .peers = automatic ? std::vector{fastest(peers), fastest({peers[0], peers[1]})}
                                     : std::vector<Peer>()});
    if (automatic) {
      trial.report(
          {"traffic", 1e-3 * static_cast<double>(product.bytes() + 16 * matrix.rows) / time, "GB/s"});
    }
  }
}

/// Our solver's own parts, and the matrix in the order that it chose.
struct Arranged {
  Arranged(Context& context, const Matrix& matrix, const Workload& workload, Ordering ordering)
      : resident(context, context.gpu(), matrix.view()),
        plan{
            {.method = workload.definite ? linalg::Method::cg : linalg::Method::bicgstab,
             .preconditioner = workload.definite ? linalg::Preconditioner::ic0 : linalg::Preconditioner::ilu0,
             .ordering = ordering,
             .block = workload.block}} {
    GpuExecutor& gpu = context.gpu();
    const linalg::Problem<double> problem{&context, &gpu, resident.view(), symmetry_of(gpu, resident.view()),
                                          diagonal_of(gpu, resident.view())};
    scheme = make_iterative_scheme(problem, plan);
    corrector = scheme->factor(problem.matrix, problem.diagonal);
    const Buffer<linalg::Index> rows = linalg::inverse_of(gpu, scheme->placement.rows.list);
    const linalg::OwnedPattern pattern =
        rearranged(gpu, problem.matrix.pattern, rows.view(), scheme->placement.columns);
    order = rows.download();
    permuted = {matrix.rows, matrix.rows, pattern.offsets.download(), pattern.indices.download(),
                placed(gpu, problem.matrix, scheme->placement, pattern.view()).download()};
  }

  linalg::ResidentMatrix<double> resident;
  linalg::Plan plan;
  std::unique_ptr<linalg::Scheme<double>> scheme;
  std::unique_ptr<linalg::Corrector<double>> corrector;
  std::vector<linalg::Index> order;
  Matrix permuted;
};

std::vector<int> block_sizes(const Workload& workload) {
  return workload.block > 1 ? std::vector{1, workload.block} : std::vector{1};
}

/// Both solves with the incomplete factors. cuSPARSE gets the rows sorted by level too.
void time_triangles(Trial& trial, const Workload& workload) {
  Context context = trial.gpu();
  GpuExecutor& gpu = context.gpu();
  const Matrix& matrix = matrix_of(workload, context.cpu());
  const std::vector<double> host_r = linalg::random_vector(matrix.rows, 1);
  const Buffer<double> r(gpu, view_of(host_r));
  Buffer<double> z(gpu, matrix.rows);
  Cusparse cusparse(gpu);
  for (const Ordering ordering : {Ordering::natural, Ordering::color}) {
    const Arranged ours(context, matrix, workload, ordering);
    const double seconds = seconds_of(trial, gpu, [&] { ours.corrector->apply(r.view(), z.view()); });
    const std::vector<double> answer = z.download();
    std::vector<Peer> peers;
    for (const int block : block_sizes(workload)) {
      for (const Matrix* given : {&ours.permuted, &matrix}) {
        if (given == &matrix && ordering == Ordering::color) {
          continue;
        }
        const PeerStep step = cusparse.preconditioner(peer_matrix(gpu, *given, block), workload.definite);
        peers.push_back(
            {fmt::format("{}{}", block == 1 ? "SpSV" : "bsrsv2", given == &matrix ? "" : ", sorted"),
             1e6 * seconds_of(trial, gpu, [&] { step(r.data(), z.data()); })});
        check_answer("the solves agree", given == &matrix || linalg::distance(z.download(), answer) < 1e-8);
      }
    }
    trial.report({.name = fmt::format("{}, {} levels", to_string(ordering), ours.plan.levels),
                  .value = 1e6 * seconds,
                  .unit = "us",
                  .lower_is_better = true,
                  .peers = {fastest(peers)}});
  }
}

/// The matrix is in the peer's format and order before its clock starts.
Peer solve_with_peer(Trial& trial, GpuExecutor& gpu, const Matrix& matrix, int block, bool definite,
                     const std::vector<double>& host_b, const std::string& name) {
  Cusparse cusparse(gpu);
  const PeerMatrix resident = peer_matrix(gpu, matrix, block);
  const PeerMatrix csr = peer_matrix(gpu, matrix);
  const Buffer<double> b(gpu, view_of(host_b));
  Buffer<double> x(gpu, matrix.rows);
  std::vector<NamedStep> products = cusparse.converted_products(matrix, csr);
  for (const PeerMatrix* each : {&csr, &resident}) {
    products.push_back(cusparse.products(*each).front());
  }
  const PeerStep multiply = std::ranges::min(products, {}, [&](const NamedStep& each) {
                              return seconds_of(trial, gpu, [&] { each.step(b.data(), x.data()); });
                            }).step;
  cusparse.preconditioner(resident, definite)(b.data(), x.data());
  int iterations = 0;
  const double seconds = trial.time(
      [&] {
        iterations = cusparse.solve(multiply, cusparse.preconditioner(resident, definite), definite, b, x);
      },
      {matrix.values.size() > 10'000'000 ? 1 : 3, false});
  check_solution("cuSPARSE", matrix, host_b, x.download());
  return {fmt::format("cuSPARSE, {}{}, {} iterations", name, block > 1 ? " blocks" : "", iterations),
          1e3 * seconds};
}

/// Ours starts from CSR in the natural order, and does all its colouring and converting on the clock.
void time_solver(Trial& trial, const Workload& workload) {
  Context context = trial.gpu();
  GpuExecutor& gpu = context.gpu();
  const Matrix& matrix = matrix_of(workload, context.cpu());
  const std::vector<double> host_b = right_hand_side(matrix);
  const Arranged colored(context, matrix, workload, Ordering::color);
  std::vector<double> colored_b(matrix.rows);
  std::ranges::transform(colored.order, colored_b.begin(), [&](linalg::Index row) { return host_b[row]; });
  std::vector<Peer> natural_peers;
  std::vector<Peer> colored_peers;
  for (const int block : block_sizes(workload)) {
    natural_peers.push_back(solve_with_peer(trial, gpu, matrix, block, workload.definite, host_b, "natural"));
    colored_peers.push_back(
        solve_with_peer(trial, gpu, colored.permuted, block, workload.definite, colored_b, "coloured"));
  }

  const Buffer<double> b(gpu, view_of(host_b));
  Buffer<double> x(gpu, matrix.rows);
  for (const Ordering ordering : {Ordering::automatic, Ordering::natural, Ordering::color}) {
    const linalg::AnalysisOptions options{
        .method = colored.plan.options.method, .ordering = ordering, .block = workload.block};
    linalg::SolveReport report;
    double setup = 0;
    const double seconds = trial.time(
        [&] {
          const Stopwatch stopwatch;
          linalg::Factorization<double> factors(
              linalg::Analysis<double>(context, colored.resident.view(), options));
          gpu.synchronize();
          setup = stopwatch.seconds();
          report = factors.solve(b.view(), x.view(), {}, Memory::gpu);
        },
        {3});
    check_solution("headrace", matrix, host_b, x.download());
    trial.report(
        {.name = fmt::format("{}{}, {} iterations, set-up {:.1f} ms",
                             ordering == Ordering::automatic ? "auto: " : "",
                             to_string(report.plan.options.ordering), report.iterations, 1e3 * setup),
         .value = 1e3 * seconds,
         .unit = "ms",
         .lower_is_better = true,
         .peers = ordering == Ordering::automatic
                      ? std::vector{fastest(natural_peers), fastest(colored_peers)}
                      : std::vector<Peer>()});
  }
}

}  // namespace

std::vector<Benchmark> gpu_sparse_benchmarks() {
  std::vector<Benchmark> all;
  for (const Workload& workload : sparse_workloads(true)) {
    const auto add = [&](std::string_view job, const char* summary, void (*run)(Trial&, const Workload&)) {
      all.push_back({fmt::format("linalg/gpu/{}/{}", job, workload.name), summary,
                     [workload, run](Trial& trial) { run(trial, workload); }});
    };
    add("spmv", "A product, beside cuSPARSE's best format", time_product);
    if (workload.solvable) {
      add("triangles", "The solves with L and U, beside cuSPARSE's", time_triangles);
      add("solve", "ICCG or ILU-BiCGStab with its set-up, beside the same from cuSPARSE", time_solver);
    }
  }
  return all;
}

}  // namespace headrace::bench
