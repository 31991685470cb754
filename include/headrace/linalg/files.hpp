// Matrices, vectors and graphs in files. docs/linalg/files.md describes the formats.
//
// Each reader tells the format by content, takes compressed files and `-`, and throws InputError with the
// file, the line and the cause, or MemoryError with the size that the file needs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/io/input.hpp"
#include "headrace/io/output.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// `count` matrices of one shape, one after another, each column by column.
struct DenseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t count = 1;
  bool stacked = false;  ///< It has three dimensions in its file, even if `count` is 1.
  std::vector<double> values{};
};

struct MatrixFile {
  /// With both triangles of a symmetric matrix. From a dense file it has no zeros. Every value is finite.
  SparseMatrix<double> matrix{};
  std::string format{};  ///< For people, such as `Matrix Market coordinate real symmetric`.
  bool dense = false;    ///< The file lists every element.
  int block = 1;         ///< The size of the square blocks that the file declares.
  /// Those that a Harwell-Boeing file carries, as columns.
  std::optional<DenseMatrix> right_hand_sides{};
  std::vector<std::string> warnings{};
};

/// An edge from vertex `i` to vertex `j` is the entry (i, j), and its weight the value.
struct GraphFile {
  SparseMatrix<double> matrix{};
  /// What the file calls the vertices. Of `names` and `numbers` at most one is filled. If neither is, vertex
  /// `i` is called `first_number + i`.
  std::vector<std::string> names{};
  std::vector<std::int64_t> numbers{};
  std::int64_t first_number = 0;
  std::vector<std::string> warnings{};

  std::string name_of(std::int64_t vertex) const;
};

/// An edge list gives the matrix that `read_graph` does.
MatrixFile read_matrix(CpuExecutor& cpu, io::Input input);

/// Any matrix file, a stack of matrices in `.npy`, or a plain table of numbers. A vector is one column.
DenseMatrix read_dense(CpuExecutor& cpu, io::Input input);

/// An edge list, a METIS graph, or a square matrix in any format. With `undirected`, each edge of a list or
/// entry of an unsymmetric file, but for a loop, counts in both directions. A file is unsymmetric unless its
/// format or header says otherwise.
GraphFile read_graph(CpuExecutor& cpu, io::Input input, bool undirected = false);

/// Lines of `vertex weight`, as one weight for each vertex of the graph: 0 for those not named.
/// Those of one vertex add up.
std::vector<double> read_vertex_weights(io::Input input, const GraphFile& graph);

enum class DenseFormat : std::uint8_t { text, matrix_market, npy };

/// `.mtx` and `.npy` name their formats, and anything else is text.
DenseFormat dense_format_of(const std::filesystem::path& path);

/// With the fewest digits that read back as the same number: as the same float, if `single`. Text has a line
/// for each row. In `.npy` one column is a vector. A stack is for `.npy`, or text with blank lines between.
void write_dense(CpuExecutor& cpu, io::Output& output, const DenseMatrix& matrix, DenseFormat format,
                 bool single = false);

}  // namespace headrace::linalg
