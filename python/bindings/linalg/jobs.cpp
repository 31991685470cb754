// The jobs that are done in one call: files, structure, Cholesky, eigenproblems and PageRank.
#include <optional>

#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/linalg/chol.hpp"
#include "headrace/linalg/eig.hpp"
#include "headrace/linalg/files.hpp"
#include "headrace/linalg/info.hpp"
#include "headrace/linalg/pagerank.hpp"
#include "linalg/arguments.hpp"

namespace headrace::python {
namespace {

nb::dict parts_of(linalg::SparseMatrix<double> matrix, const std::vector<std::string>& warnings) {
  nb::dict parts;
  parts["shape"] = nb::make_tuple(matrix.rows, matrix.columns);
  parts["indptr"] = to_array(std::move(matrix.offsets));
  parts["indices"] = to_array(std::move(matrix.indices));
  parts["data"] = to_array(std::move(matrix.values));
  parts["warnings"] = to_list(warnings);
  return parts;
}

nb::dict read_matrix(Session& session, nb::dict keywords) {
  const std::string path = Keywords(std::move(keywords)).path("path");
  linalg::MatrixFile file;
  session.run(Session::unknown_seconds, [&](Context& context) {
    file = linalg::read_matrix(context.cpu(), io::Input(path, context.options().cancellation));
  });
  nb::dict parts = parts_of(std::move(file.matrix), file.warnings);
  parts["block"] = file.block;
  return parts;
}

nb::dict read_graph(Session& session, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const std::string path = keywords.path("path");
  const bool undirected = keywords.flag("undirected");
  linalg::GraphFile file;
  session.run(Session::unknown_seconds, [&](Context& context) {
    file = linalg::read_graph(context.cpu(), io::Input(path, context.options().cancellation), undirected);
  });
  nb::dict parts = parts_of(std::move(file.matrix), file.warnings);
  parts["names"] = to_list(file.names);
  parts["numbers"] = to_array(std::move(file.numbers));
  parts["first_number"] = file.first_number;
  return parts;
}

nb::dict info(Session& session, const nb::tuple& parts, nb::dict keywords) {
  const SparseArgument matrix(parts);
  const int block = block_of(Keywords(std::move(keywords)));
  linalg::MatrixInfo found;
  session.run(matrix.seconds(5),
              [&](Context& context) { found = linalg::info(context, matrix.view<double>(), block); });
  nb::dict figures;
  for (const auto& [name, count] : {std::pair("rows", found.rows),
                                    {"columns", found.columns},
                                    {"entries", found.entries},
                                    {"stored_zeros", found.stored_zeros},
                                    {"dominant_rows", found.dominant_rows},
                                    {"shortest_row", found.shortest_row},
                                    {"longest_row", found.longest_row},
                                    {"empty_rows", found.empty_rows},
                                    {"empty_columns", found.empty_columns},
                                    {"lower_bandwidth", found.lower_bandwidth},
                                    {"upper_bandwidth", found.upper_bandwidth},
                                    {"block", found.block},
                                    {"blocks", found.blocks}}) {
    figures[name] = count;
  }
  for (const auto& [name, value] : {std::pair("block_fill", found.block_fill),
                                    {"smallest_magnitude", found.smallest_magnitude},
                                    {"largest_magnitude", found.largest_magnitude},
                                    {"frobenius_norm", found.frobenius_norm}}) {
    figures[name] = value;
  }
  figures["symmetry"] = to_str(to_string(found.symmetry));
  figures["diagonal"] = nb::make_tuple(found.positive_diagonal, found.negative_diagonal, found.zero_diagonal);
  return figures;
}

/// Of a square array, or of a stack of them. The job may write to it only if Python allows that.
template <linalg::Real T>
linalg::SquareMatrices<T> squares_of(const Array& array, bool writes = true) {
  const View<T> values = writes ? array.writable_view<T>()
                                : View(const_cast<T*>(array.view<T>().data()), array.view<T>().size());
  return {values, array.extent(array.dimensions() - 1), array.dimensions() == 3 ? array.extent(0) : 1,
          array.memory()};
}

/// Of work that goes as the cube of the matrices' size.
double cubic_seconds(const Array& array, double rate) {
  return static_cast<double>(array.bytes().size()) *
         static_cast<double>(array.extent(array.dimensions() - 1) + 100) / rate;
}

void chol(Session& session, const Array& matrices, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const linalg::CholOptions options{named(keywords, "algorithm", linalg::CholAlgorithm::hybrid)};
  const bool needs_gpu = options.algorithm == linalg::CholAlgorithm::cusolver ||
                         options.algorithm == linalg::CholAlgorithm::hybrid;
  session.run(needs_gpu ? Session::unknown_seconds : cubic_seconds(matrices, 2e11), [&](Context& context) {
    with_real(matrices, [&]<class T>(T) { chol(context, squares_of<T>(matrices), options); });
    if (matrices.on_gpu()) {
      context.gpu().synchronize();
    }
  });
}

void chol_solve(Session& session, const Array& factors, const Array& b) {
  const double seconds =
      1e-9 * static_cast<double>(b.bytes().size() * factors.extent(factors.dimensions() - 1));
  session.run(seconds, [&](Context& context) {
    with_real(b,
              [&]<class T>(T) { chol_solve(context, squares_of<T>(factors, false), b.writable_view<T>()); });
  });
}

linalg::EigOptions eig_options(const Keywords& keywords) {
  const auto count = [&](const char* name) { return keywords.has(name) ? keywords.count(name, 1) : 0; };
  return {count("lowest"), count("largest"), keywords.flag("vectors"),
          named(keywords, "algorithm", linalg::EigAlgorithm::lanczos)};
}

template <linalg::Real T, class Find>
nb::dict find_pairs(Session& session, double seconds, const Find& find) {
  linalg::Eigenpairs<T> pairs;
  session.run(seconds, [&](Context& context) { pairs = find(context); });
  nb::dict parts;
  parts["values"] = to_array(std::move(pairs.values));
  parts["vectors"] = to_array(std::move(pairs.vectors));
  parts["converged"] = pairs.converged;
  parts["algorithm"] = to_str(to_string(pairs.algorithm));
  parts["device"] = to_str(to_string(pairs.device));
  return parts;
}

nb::dict sparse_eig(Session& session, const nb::tuple& a_parts, const nb::tuple& b_parts, nb::dict keywords) {
  const linalg::EigOptions options = eig_options(Keywords(std::move(keywords)));
  const SparseArgument a(a_parts);
  const std::optional<SparseArgument> b =
      b_parts.empty() ? std::nullopt : std::optional(SparseArgument(b_parts));
  return with_real(*a.values, [&]<class T>(T) {
    return find_pairs<T>(session, a.seconds(10'000), [&](Context& context) {
      return eig(context, a.view<T>(), b ? std::optional(b->view<T>()) : std::nullopt, options);
    });
  });
}

nb::dict dense_eig(Session& session, const Array& a, const Array* b, nb::dict keywords) {
  const linalg::EigOptions options = eig_options(Keywords(std::move(keywords)));
  return with_real(a, [&]<class T>(T) {
    return find_pairs<T>(session, cubic_seconds(a, 4e9), [&](Context& context) {
      return eig(context, squares_of<T>(a), b != nullptr ? std::optional(squares_of<T>(*b)) : std::nullopt,
                 options);
    });
  });
}

nb::dict pagerank(Session& session, const nb::tuple& parts, const Array* weights, const Array& ranks,
                  nb::dict arguments) {
  const SparseArgument graph(parts);
  const Keywords keywords(std::move(arguments));
  linalg::PagerankOptions options{.damping = keywords.number("damping"),
                                  .eigenvector = keywords.flag("eigenvector"),
                                  .tolerance = keywords.number_if_given("tol"),
                                  .max_iterations = keywords.integer("max_iter", 1, INT64_MAX)};
  linalg::PagerankReport report;
  session.run(graph.seconds(1000), [&](Context& context) {
    HostArray shares(context, weights != nullptr ? weights->view<double>() : View<const double>(),
                     weights != nullptr ? weights->memory() : Memory::host);
    options.personalization = shares.fetched();
    report = with_real(ranks, [&]<class T>(T) {
      return pagerank(context, graph.view<T>(), ranks.writable_view<T>(), options);
    });
  });
  nb::dict figures;
  figures["converged"] = report.converged;
  figures["iterations"] = report.iterations;
  figures["residual"] = report.residual;
  figures["eigenvalue"] = report.eigenvalue ? nb::object(nb::float_(*report.eigenvalue)) : nb::none();
  figures["device"] = to_str(to_string(report.device));
  return figures;
}

}  // namespace

void bind_linalg(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("read_matrix", read_matrix, "session"_a, "keywords"_a);
  module.def("read_graph", read_graph, "session"_a, "keywords"_a);
  module.def("info", info, "session"_a, "matrix"_a, "keywords"_a);
  module.def("chol", chol, "session"_a, "matrices"_a, "keywords"_a);
  module.def("chol_solve", chol_solve, "session"_a, "factors"_a, "b"_a);
  module.def("sparse_eig", sparse_eig, "session"_a, "a"_a, "b"_a, "keywords"_a);
  module.def("dense_eig", dense_eig, "session"_a, "a"_a, "b"_a.none(), "keywords"_a);
  module.def("pagerank", pagerank, "session"_a, "graph"_a, "weights"_a.none(), "ranks"_a, "keywords"_a);
  bind_solvers(module);
}

}  // namespace headrace::python
