// Every reader of matrices, vectors, graphs and the weights of vertices.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/core/context.hpp"
#include "headrace/core/error.hpp"
#include "headrace/linalg/files.hpp"
#include "support/attempt.hpp"

namespace headrace::linalg {
namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

void require_finite(const std::vector<double>& values) {
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
}

void require_sound(const SparseMatrix<double>& matrix) {
  require(std::ssize(matrix.offsets) == matrix.rows + 1 && matrix.offsets.front() == 0 &&
          matrix.offsets.back() == std::ssize(matrix.indices) &&
          matrix.indices.size() == matrix.values.size());
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    Index last = -1;
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      require(matrix.indices[entry] > last && matrix.indices[entry] < matrix.columns);
      last = matrix.indices[entry];
    }
  }
  require_finite(matrix.values);
}

void read_in_every_way(const std::string& bytes) {
  static Context context({.device = Device::cpu(), .threads = 1, .max_memory = 1 << 20});
  CpuExecutor& cpu = context.cpu();
  const auto input = [&](const char* name) { return io::Input::from_memory(name, bytes); };
  attempt([&] { require_sound(read_matrix(cpu, input("fuzz.graph")).matrix); });
  attempt([&] {
    const DenseMatrix dense = read_dense(cpu, input("fuzz"));
    require(std::ssize(dense.values) == dense.rows * dense.columns * dense.count);
    require_finite(dense.values);
  });
  GraphFile graph{.matrix = {.rows = 3, .columns = 3}, .first_number = 1};
  attempt([&] {
    graph = read_graph(cpu, input("fuzz"), bytes.size() % 2 == 0);
    require_sound(graph.matrix);
    const auto named = std::ssize(graph.names) + std::ssize(graph.numbers);
    require(named == 0 || named == graph.matrix.rows);
  });
  attempt([&] { require_finite(read_vertex_weights(input("fuzz"), graph)); });
}

}  // namespace
}  // namespace headrace::linalg

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (bytes.find("\xB5/\xFD") != std::string::npos) {
    return -1;  // See tests/io/text_fuzzer.cpp.
  }
  headrace::linalg::read_in_every_way(bytes);
  return 0;
}
