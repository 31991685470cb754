#include "linalg/commands.hpp"

namespace headrace::cli {

std::vector<CommandEntry> linalg_commands() {
  return {
      {.name = "linalg info",
       .summary = "Give a matrix's size, symmetry and structure",
       .example = "headrace linalg info examples/linalg/stiffness.mtx --plot structure.png",
       .make = make_linalg_info},
      {.name = "linalg spmv",
       .summary = "Multiply a sparse matrix by a vector",
       .example = "headrace linalg spmv examples/linalg/stiffness.mtx --json",
       .make = make_linalg_spmv},
      {.name = "linalg solve",
       .summary = "Solve a sparse linear system, by a Krylov method or by LDLT",
       .example =
           "headrace linalg solve examples/linalg/stiffness.mtx --rhs examples/linalg/load.txt -o x.txt",
       .make = make_linalg_solve},
      {.name = "linalg chol",
       .summary = "Factor dense positive definite matrices, and solve with them",
       .example = "headrace linalg chol examples/linalg/mass.mtx -o factor.npy",
       .make = make_linalg_chol},
      {.name = "linalg eig",
       .summary = "Find the eigenvalues of a symmetric matrix, or of a pair",
       .example = "headrace linalg eig examples/linalg/stiffness.mtx -B examples/linalg/mass.mtx --lowest 3",
       .make = make_linalg_eig},
      {.name = "linalg pagerank",
       .summary = "Rank a graph's vertices by PageRank, or by the principal eigenvector",
       .example = "headrace linalg pagerank examples/linalg/links.csv",
       .make = make_linalg_pagerank}};
}

}  // namespace headrace::cli
