// The jobs that also come as lasting objects: products and linear systems.
#include <optional>
#include <variant>

#include "frame/results.hpp"
#include "headrace/linalg/solve.hpp"
#include "linalg/arguments.hpp"
#include "linalg/residence.hpp"

namespace headrace::python {
namespace {

using linalg::SolveReport;

template <template <class> class Object>
using EitherPrecision = std::variant<Object<float>, Object<double>>;

// Aliases, because the classes' parameters are constrained.
template <class T>
using ProductOf = linalg::Product<T>;
template <class T>
using AnalysisOf = linalg::Analysis<T>;
template <class T>
using FactorizationOf = linalg::Factorization<T>;

using Product = Resident<EitherPrecision<ProductOf>>;
using Analysis = Resident<EitherPrecision<AnalysisOf>>;
using Factorization = Resident<EitherPrecision<FactorizationOf>>;

linalg::ProductOptions product_options(const Keywords& keywords) {
  return {named(keywords, "storage", linalg::Storage::bhyb), block_of(keywords)};
}

linalg::AnalysisOptions analysis_options(const Keywords& keywords) {
  return {named(keywords, "method", linalg::Method::ldlt),
          named(keywords, "pc", linalg::Preconditioner::ilu0),
          named(keywords, "order", linalg::Ordering::metis),
          named(keywords, "storage", linalg::Storage::bhyb), block_of(keywords)};
}

linalg::StopOptions stop_options(const Keywords& keywords) {
  return {keywords.number_if_given("tol"), keywords.integer("max_iter", 0, INT64_MAX),
          keywords.has("restart") ? keywords.count("restart", 1) : 0, keywords.has("x0")};
}

void add_plan(nb::dict& figures, const linalg::Plan& plan) {
  figures["method"] = to_str(to_string(plan.options.method));
  figures["pc"] = to_str(to_string(plan.options.preconditioner));
  figures["order"] = to_str(to_string(plan.options.ordering));
  figures["levels"] = plan.levels;
  figures["device"] = to_str(to_string(plan.device));
}

void add_factors(nb::dict& figures, const linalg::FactorReport& report) {
  const auto& inertia = report.inertia;
  figures["shift"] = report.shift;
  figures["inertia"] =
      inertia ? nb::object(nb::make_tuple(inertia->positive, inertia->negative, inertia->zero)) : nb::none();
  figures["log_abs_det"] = inertia ? nb::object(nb::float_(report.log_abs_det)) : nb::none();
}

nb::dict figures_of(SolveReport report) {
  nb::dict figures;
  figures["converged"] = report.converged();
  figures["message"] = to_str(report.message);
  figures["iterations"] = report.iterations;
  figures["residual"] = report.residual;
  figures["history"] = to_array(std::move(report.history));
  figures["notes"] = to_list(report.notes);
  add_plan(figures, report.plan);
  add_factors(figures, report.factors);
  return figures;
}

template <linalg::Real T>
void multiply_columns(linalg::Product<T>& product, const Array& x, const Array& y) {
  for (std::int64_t column = 0; column < x.extent(0); ++column) {
    product.multiply(x.view<T>().subview(column * x.extent(1), x.extent(1)),
                     y.writable_view<T>().subview(column * y.extent(1), y.extent(1)), x.memory());
  }
}

void spmv(Session& session, const nb::tuple& parts, const Array& x, const Array& y, nb::dict keywords) {
  const SparseArgument matrix(parts);
  linalg::ProductOptions options = product_options(Keywords(std::move(keywords)));
  options.products = x.extent(0);
  session.run(matrix.seconds(3 + static_cast<double>(options.products)), [&](Context& context) {
    with_real(x, [&]<class T>(T) {
      linalg::Product<T> product(context, matrix.view<T>(), options);
      multiply_columns(product, x, y);
    });
    if (x.on_gpu()) {
      context.gpu().synchronize();
    }
  });
}

nb::dict solve(Session& session, const nb::tuple& parts, const Array& b, const Array& x, nb::dict arguments) {
  const SparseArgument matrix(parts);
  const Keywords keywords(std::move(arguments));
  const linalg::SolveOptions options{analysis_options(keywords), stop_options(keywords)};
  SolveReport report;
  session.run(matrix.seconds(10'000), [&](Context& context) {
    report = with_real(b, [&]<class T>(T) {
      return solve(context, matrix.view<T>(), b.view<T>(), x.writable_view<T>(), options);
    });
  });
  return figures_of(std::move(report));
}

/// Makes an object of a matrix, in a context of its own.
template <template <class> class Object, class Options>
Resident<EitherPrecision<Object>> settle(Session& session, const SparseArgument& matrix,
                                         const Options& options) {
  std::optional<Resident<EitherPrecision<Object>>> made;
  session.run(Session::unknown_seconds, [&](Context& borrowed) {
    const auto home = std::make_shared<Residence>(borrowed);
    home->run(borrowed, [&](Context& context) {
      with_real(*matrix.values,
                [&]<class T>(T) { made.emplace(home, Object<T>(context, matrix.view<T>(), options)); });
    });
  });
  return std::move(*made);
}

/// Calls `job` with the object in its own precision.
template <class Object, class Job>
void visit(Session& session, double seconds, const Resident<Object>& resident, const Job& job) {
  session.run(seconds, [&](Context& borrowed) {
    resident.home()->run(borrowed, [&](Context&) { std::visit(job, resident.object()); });
  });
}

nb::tuple make_product(Session& session, const nb::tuple& parts, nb::dict keywords) {
  Product product =
      settle<ProductOf>(session, SparseArgument(parts), product_options(Keywords(std::move(keywords))));
  const auto [storage, device] =
      std::visit([](const auto& own) { return std::pair(own.storage(), own.device()); }, product.object());
  return nb::make_tuple(nb::cast(std::move(product)), to_str(to_string(storage)), to_str(to_string(device)));
}

void multiply(Session& session, const Product& product, const Array& x, const Array& y) {
  const auto bytes = std::visit([](const auto& own) { return own.bytes(); }, product.object());
  visit(session, 1e-10 * static_cast<double>(bytes * x.extent(0)), product,
        [&](auto& own) { multiply_columns(own, x, y); });
}

nb::tuple analyze(Session& session, const nb::tuple& parts, nb::dict keywords) {
  Analysis analysis =
      settle<AnalysisOf>(session, SparseArgument(parts), analysis_options(Keywords(std::move(keywords))));
  nb::dict figures;
  std::visit([&](const auto& own) { add_plan(figures, own.plan()); }, analysis.object());
  return nb::make_tuple(nb::cast(std::move(analysis)), figures);
}

nb::tuple factor(Session& session, const Analysis& analysis, const Array* values) {
  std::optional<Factorization> made;
  visit(session, Session::unknown_seconds, analysis, [&]<class T>(const AnalysisOf<T>& own) {
    made.emplace(analysis.home(), values == nullptr
                                      ? FactorizationOf<T>(own)
                                      : FactorizationOf<T>(own, values->view<T>(), values->memory()));
  });
  nb::dict figures;
  std::visit([&](const auto& own) { add_factors(figures, own.report()); }, made->object());
  return nb::make_tuple(nb::cast(std::move(*made)), figures);
}

nb::dict solve_with(Session& session, const Factorization& factors, const Array& b, const Array& x,
                    nb::dict keywords) {
  const linalg::StopOptions options = stop_options(Keywords(std::move(keywords)));
  SolveReport report;
  visit(session, Session::unknown_seconds, factors, [&]<class T>(FactorizationOf<T>& own) {
    report = own.solve(b.view<T>(), x.writable_view<T>(), options, b.memory());
  });
  return figures_of(std::move(report));
}

void apply(Session& session, const Factorization& factors, const Array& r, const Array& z) {
  visit(session, 1e-7 * static_cast<double>(r.bytes().size()), factors,
        [&]<class T>(FactorizationOf<T>& own) {
          for (std::int64_t first = 0; first < r.view<T>().size(); first += r.extent(1)) {
            own.apply(r.view<T>().subview(first, r.extent(1)),
                      z.writable_view<T>().subview(first, r.extent(1)), r.memory());
          }
        });
}

}  // namespace

void bind_solvers(nb::module_& module) {
  using nb::literals::operator""_a;
  const nb::class_<Product> product(module, "Product");
  const nb::class_<Analysis> analysis(module, "Analysis");
  const nb::class_<Factorization> factorization(module, "Factorization");
  module.def("spmv", spmv, "session"_a, "matrix"_a, "x"_a, "y"_a, "keywords"_a);
  module.def("solve", solve, "session"_a, "matrix"_a, "b"_a, "x"_a, "keywords"_a);
  module.def("make_product", make_product, "session"_a, "matrix"_a, "keywords"_a);
  module.def("multiply", multiply, "session"_a, "product"_a, "x"_a, "y"_a);
  module.def("analyze", analyze, "session"_a, "matrix"_a, "keywords"_a);
  module.def("factor", factor, "session"_a, "analysis"_a, "values"_a.none());
  module.def("solve_with", solve_with, "session"_a, "factors"_a, "b"_a, "x"_a, "keywords"_a);
  module.def("apply", apply, "session"_a, "factors"_a, "r"_a, "z"_a);
}

}  // namespace headrace::python
