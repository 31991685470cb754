#include "headrace/linalg/info.hpp"

#include <fmt/core.h>

#include "headrace/linalg/plots.hpp"
#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

using linalg::MatrixInfo;

std::string describe(const MatrixInfo& info, const std::string& format) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:<11}{}\n", name, value);
  };
  add("format", format);
  add("size", fmt::format("{} by {}", info.rows, info.columns));
  add("entries", fmt::format("{}, of which {} are stored zeros", info.entries, info.stored_zeros));
  add("symmetry", std::string(to_string(info.symmetry)));
  add("diagonal",
      fmt::format("{} positive, {} negative, {} zero; it dominates {} rows", info.positive_diagonal,
                  info.negative_diagonal, info.zero_diagonal, info.dominant_rows));
  add("rows",
      fmt::format("{} to {} entries, {:.1f} on average", info.shortest_row, info.longest_row,
                  info.rows == 0 ? 0 : static_cast<double>(info.entries) / static_cast<double>(info.rows)));
  add("empty", fmt::format("{} rows, {} columns", info.empty_rows, info.empty_columns));
  add("bandwidth",
      fmt::format("{} below the diagonal, {} above", info.lower_bandwidth, info.upper_bandwidth));
  add("blocks", info.block == 1 ? "none"
                                : fmt::format("{0} of {1} by {1}, {2:.1f}% full", info.blocks, info.block,
                                              100 * info.block_fill));
  add("magnitudes", fmt::format("{:.3g} to {:.3g}; Frobenius norm {:.6g}", info.smallest_magnitude,
                                info.largest_magnitude, info.frobenius_norm));
  return text;
}

void add_figures(Figures& figures, const MatrixInfo& info) {
  figures.add("rows", info.rows);
  figures.add("columns", info.columns);
  figures.add("entries", info.entries);
  figures.add("stored_zeros", info.stored_zeros);
  figures.add("symmetric", info.symmetry == linalg::SymmetryKind::symmetric);
  figures.add("symmetry", to_string(info.symmetry));
  figures.add("diagonal", std::vector{info.positive_diagonal, info.negative_diagonal, info.zero_diagonal});
  figures.add("dominant_rows", info.dominant_rows);
  figures.add("shortest_row", info.shortest_row);
  figures.add("longest_row", info.longest_row);
  figures.add("empty_rows", info.empty_rows);
  figures.add("empty_columns", info.empty_columns);
  figures.add("lower_bandwidth", info.lower_bandwidth);
  figures.add("upper_bandwidth", info.upper_bandwidth);
  figures.add("block", info.block);
  figures.add("blocks", info.blocks);
  figures.add("block_fill", info.block_fill);
  figures.add("smallest_magnitude", info.smallest_magnitude);
  figures.add("largest_magnitude", info.largest_magnitude);
  figures.add("frobenius_norm", info.frobenius_norm);
}

class InfoCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "A matrix's size, symmetry and structure. Entries are counted with both triangles of a symmetric "
            "file, and with stored zeros. It runs on the CPU.",
        .arguments = {matrix_argument(file_)},
        .groups = {{.title = "Structure",
                    .flags = {block_flag(block_, "Count square blocks of this size"),
                              plot_flag(plot_, "where the entries are")}}},
        .examples = {"headrace linalg info examples/linalg/mass.mtx --block 2 --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = invocation.open_result({file_});
    const PlotFile plot(invocation, plot_, {file_});
    const linalg::MatrixFile file = read_matrix(invocation, file_);
    const MatrixInfo info = linalg::info(invocation.begin_compute(), file.matrix.view(),
                                         block_ > 0 || file.block == 1 ? block_ : file.block);
    invocation.begin_write();
    if (output != nullptr) {
      output->write(describe(info, file.format));
    }
    if (plot.is_wanted()) {
      plot.write(structure_plot(file.matrix.view(), file_.filename().string()));
    }
    invocation.figures().add("format", file.format);
    add_figures(invocation.figures(), info);
    return ExitStatus::done;
  }

 private:
  std::filesystem::path file_;
  std::optional<std::filesystem::path> plot_;
  int block_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_linalg_info() {
  return std::make_unique<InfoCommand>();
}

}  // namespace headrace::cli
