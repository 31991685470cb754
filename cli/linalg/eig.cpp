#include "headrace/linalg/eig.hpp"

#include "frame/values.hpp"
#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

using linalg::EigAlgorithm;

constexpr Choices<EigAlgorithm, 3> algorithms{
    {{"auto", EigAlgorithm::automatic}, {"dense", EigAlgorithm::dense}, {"lanczos", EigAlgorithm::lanczos}}};

Flag count_flag(std::string name, std::string help, std::int64_t& count) {
  return {.name = std::move(name),
          .value = "K",
          .help = std::move(help),
          .by_default = "all",
          .set = store(count, [](std::string_view text) { return parse_count(text, INT32_MAX); })};
}

class EigCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "The eigenvalues of a symmetric A, or those of A x = lambda B x for a positive definite B. It "
            "writes "
            "them in rising order, a multiple one as often as it occurs.",
        .arguments = {matrix_argument(a_file_)},
        .groups = {{.title = "Eigenproblem",
                    .flags = {{.name = "--mass",
                               .letter = 'B',
                               .value = "FILE",
                               .help = "B",
                               .by_default = "the identity",
                               .set = store(b_file_)},
                              count_flag("--lowest", "Only so many, from the most negative up",
                                         options_.lowest),
                              count_flag("--largest", "Only so many, from the most positive down",
                                         options_.largest),
                              {.name = "--vectors",
                               .value = "FILE",
                               .help = "Write the eigenvectors here, as columns with x' B x = 1",
                               .by_default = "none",
                               .set = store(vectors_file_)},
                              {.name = "--algorithm",
                               .value = "NAME",
                               .help = "dense, or lanczos with shift and invert",
                               .by_default = "auto: lanczos for a few of a large sparse matrix",
                               .set = store(options_.algorithm, one_of(algorithms))},
                              precision_flag(single_),
                              format_flag(format_)}}},
        .examples = {
            "headrace linalg eig examples/linalg/stiffness.mtx --largest 2 --vectors vectors.npy --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (options_.lowest > 0 && options_.largest > 0) {
      throw UsageError("give --lowest or --largest, not both");
    }
    const Paths inputs = checked_inputs({a_file_, b_file_});
    io::Output* const output = invocation.open_result(inputs);
    options_.vectors = !vectors_file_.empty();
    io::Output* const vectors = options_.vectors ? &invocation.open_output(vectors_file_, inputs) : nullptr;
    return single_ ? run_in<float>(invocation, output, vectors) : run_in<double>(invocation, output, vectors);
  }

 private:
  template <linalg::Real T>
  ExitStatus run_in(Invocation& invocation, io::Output* output, io::Output* vectors) const {
    const auto read = [&](const std::filesystem::path& path) {
      return in_precision<T>(invocation, read_matrix(invocation, path).matrix);
    };
    const linalg::SparseMatrix<T> a = read(a_file_);
    const linalg::SparseMatrix<T> b = b_file_.empty() ? linalg::SparseMatrix<T>() : read(b_file_);
    linalg::Eigenpairs<T> pairs = eig(invocation.begin_compute(), a.view(),
                                      b_file_.empty() ? std::nullopt : std::optional(b.view()), options_);

    invocation.begin_write();
    const std::vector<double> values = in_double(std::move(pairs.values));
    write_array(invocation, output, {.rows = std::ssize(values), .columns = 1, .values = values}, format_,
                single_);
    write_array(
        invocation, vectors,
        {.rows = a.rows, .columns = std::ssize(values), .values = in_double(std::move(pairs.vectors))},
        format_, single_);
    Figures& figures = invocation.figures();
    figures.add("rows", a.rows);
    figures.add("eigenvalues", values);
    figures.add("converged", pairs.converged);
    figures.add("algorithm", to_string(pairs.algorithm));
    if (pairs.algorithm == EigAlgorithm::dense) {
      figures.add("trace", pairs.trace);
      figures.add("frobenius_norm", pairs.frobenius_norm);
    } else {
      figures.add("shift", pairs.shift);
      figures.add("iterations", pairs.iterations);
    }
    invocation.set_device(pairs.device);
    if (!pairs.converged) {
      invocation.error(
          "Lanczos has not converged; try asking for more eigenvalues, so that no cluster is cut, or "
          "--algorithm dense");
    }
    return pairs.converged ? ExitStatus::done : ExitStatus::no_result;
  }

  std::filesystem::path a_file_;
  std::filesystem::path b_file_;
  std::filesystem::path vectors_file_;
  linalg::EigOptions options_;
  std::optional<linalg::DenseFormat> format_;
  bool single_ = false;
};

}  // namespace

std::unique_ptr<Command> make_linalg_eig() {
  return std::make_unique<EigCommand>();
}

}  // namespace headrace::cli
