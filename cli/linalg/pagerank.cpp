#include "headrace/linalg/pagerank.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "frame/lines.hpp"
#include "frame/values.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/io/quoting.hpp"
#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

class PagerankCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "The PageRank of each vertex, as lines of 'vertex rank' from the best down, under the file's own "
            "names. The entry (i, j) of a matrix is an edge from i to j, and its value a weight.",
        .arguments = {matrix_argument(file_, "GRAPH")},
        .groups =
            {{.title = "Ranking",
              .flags = {{.name = "--damping",
                         .alias = "--alpha",
                         .value = "NUMBER",
                         .help = "The chance of following an edge, and not jumping",
                         .by_default = "0.85",
                         .set = store(options_.damping, parse_number)},
                        {.name = "--personalization",
                         .value = "FILE",
                         .help = "Lines of 'vertex weight': where jumps lead, also from a dangling vertex",
                         .by_default = "to all alike",
                         .set = store(weights_file_)},
                        {.name = "--eigenvector",
                         .help = "Give instead the x of A x = lambda x whose lambda is largest in magnitude",
                         .set = enable(options_.eigenvector)},
                        {.name = "--undirected",
                         .help = "Take each edge in both directions",
                         .set = enable(undirected_)},
                        {.name = "--top",
                         .value = "K",
                         .help = "Write only the best so many",
                         .by_default = "all, and 10 in the JSON",
                         .set =
                             store(top_, [](std::string_view text) { return parse_count(text, INT32_MAX); })},
                        tolerance_flag(options_.tolerance,
                                       "On the sum of the ranks' changes, or on |Ax - lambda x| / |Ax|",
                                       "1e-12, or 1e-6 in single precision"),
                        iterations_flag(options_.max_iterations),
                        precision_flag(single_)}}},
        .examples = {"headrace linalg pagerank examples/linalg/links.csv --eigenvector --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = invocation.open_result(checked_inputs({file_, weights_file_}));
    linalg::GraphFile graph =
        linalg::read_graph(invocation.cpu(), io::Input(file_, invocation.cancellation()), undirected_);
    invocation.warn(graph.warnings);
    const std::vector<double> weights =
        weights_file_.empty()
            ? std::vector<double>()
            : read_vertex_weights(io::Input(weights_file_, invocation.cancellation()), graph);
    options_.personalization = view_of(weights);
    invocation.figures().add("vertices", graph.matrix.rows);
    invocation.figures().add("edges", graph.matrix.values.size());
    const linalg::PagerankReport report =
        single_ ? rank<float>(invocation, graph, output) : rank<double>(invocation, graph, output);

    Figures& figures = invocation.figures();
    figures.add("converged", report.converged);
    figures.add("iterations", report.iterations);
    figures.add("residual", report.residual);
    report.eigenvalue ? figures.add("eigenvalue", *report.eigenvalue)
                      : figures.add("dangling", report.dangling);
    invocation.set_device(report.device);
    if (!report.converged) {
      invocation.error(fmt::format(
          "power iteration has not converged after {} iterations, with a residual of {:.3g}; try a "
          "larger --max-iter or --tol{}",
          report.iterations, report.residual,
          options_.eigenvector ? ", or for a symmetric matrix 'linalg eig --largest 1'"
                               : ", or less --damping"));
    }
    return report.converged ? ExitStatus::done : ExitStatus::no_result;
  }

 private:
  template <linalg::Real T>
  linalg::PagerankReport rank(Invocation& invocation, linalg::GraphFile& graph, io::Output* output) const {
    constexpr int usual_figures = 10;
    const linalg::SparseMatrix<T> matrix = in_precision<T>(invocation, std::move(graph.matrix));
    std::vector<T> ranks(matrix.rows);
    const linalg::PagerankReport report =
        pagerank(invocation.begin_compute(), matrix.view(), view_of(ranks), options_);
    std::vector<std::int64_t> order(matrix.rows);
    argsort(invocation.cpu(), view_of(ranks), view_of(order), {.order = Order::descending});
    const auto best = [&](std::int64_t count) {
      return view_of(order).subview(0, std::min(count, matrix.rows));
    };

    invocation.begin_write();
    write_lines(invocation, output, best(top_.value_or(INT32_MAX)).size(),
                [&](std::string& text, std::int64_t place) {
                  fmt::format_to(std::back_inserter(text), "{} {}\n",
                                 io::quoted_for(" \t", graph.name_of(order[place])), ranks[order[place]]);
                });
    std::vector<Figures> listed;
    for (const std::int64_t vertex : best(invocation.options().json ? top_.value_or(usual_figures) : 0)) {
      listed.emplace_back().add("vertex", graph.name_of(vertex));
      listed.back().add("rank", double{ranks[vertex]});
    }
    invocation.figures().add("top", std::move(listed));
    return report;
  }

  std::filesystem::path file_;
  std::filesystem::path weights_file_;
  linalg::PagerankOptions options_;
  std::optional<int> top_;
  bool undirected_ = false;
  bool single_ = false;
};

}  // namespace

std::unique_ptr<Command> make_linalg_pagerank() {
  return std::make_unique<PagerankCommand>();
}

}  // namespace headrace::cli
