#include "linalg/matrices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::linalg {
namespace {

using Cell = std::array<int, 3>;
using Square = std::array<double, 9>;

Cell cell_of(int number, int side) {
  return {number % side, number / side % side, number / side / side};
}

/// Calls `take(number, step)` for a cell and those that touch it, in rising order.
template <class Take>
void for_neighbours(int number, int side, bool faces_only, const Take& take) {
  const Cell cell = cell_of(number, side);
  for (int which = 0; which < 27; ++which) {
    const Cell step{which % 3 - 1, which / 3 % 3 - 1, which / 9 - 1};
    const auto inside = [&](int axis) {
      return cell[axis] + step[axis] >= 0 && cell[axis] + step[axis] < side;
    };
    if ((!faces_only || std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) <= 1) && inside(0) &&
        inside(1) && inside(2)) {
      take(number + step[0] + side * (step[1] + side * step[2]), step);
    }
  }
}

struct BlockRow {
  std::vector<int> columns;
  std::vector<Square> blocks;

  Square& add(int column) {
    columns.push_back(column);
    return blocks.emplace_back();
  }

  void append_to(SparseMatrix<double>& matrix) const {
    for (int row = 0; row < 3; ++row) {
      for (std::size_t entry = 0; entry < 3 * columns.size(); ++entry) {
        matrix.indices.push_back(3 * columns[entry / 3] + static_cast<int>(entry % 3));
        matrix.values.push_back(blocks[entry / 3][3 * row + entry % 3]);
      }
      matrix.offsets.push_back(std::ssize(matrix.indices));
    }
  }
};

/// The block of a unit brick's stiffness between two of its corners, for a Poisson's ratio of 0.3.
Square brick_block(const Cell& one, const Cell& other) {
  constexpr double lambda = 0.5769230769230769;
  constexpr double mu = 0.3846153846153846;
  // The integral of the one's derivative along `first` times the other's along `second`.
  const auto integral = [&](int first, int second) {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double own = axis == first ? 2 * one[axis] - 1 : 1;
      const double theirs = axis == second ? 2 * other[axis] - 1 : 1;
      const bool plain = axis != first && axis != second;
      product *=
          plain ? (one[axis] == other[axis] ? 2 : 1) / 6.0 : own * theirs * (first == second ? 1 : 0.5);
    }
    return product;
  };
  Square block{};
  for (int place = 0; place < 9; ++place) {
    const double trace = place % 4 == 0 ? integral(0, 0) + integral(1, 1) + integral(2, 2) : 0;
    block[place] = lambda * integral(place / 3, place % 3) + mu * (integral(place % 3, place / 3) + trace);
  }
  return block;
}

class Reservoir {
 public:
  explicit Reservoir(int side)
      : side_(side), cells_(side * side * side), wells_across_(std::max(1, side / 16)) {}

  SparseMatrix<double> jacobian() const {
    const int wells = wells_across_ * wells_across_;
    SparseMatrix<double> matrix{3 * (cells_ + wells), 3 * (cells_ + wells)};
    for (int cell = 0; cell < cells_; ++cell) {
      row_of_cell(cell).append_to(matrix);
    }
    for (int well = 0; well < wells; ++well) {
      BlockRow row;
      double total = 0;
      for (int cell = top_of(well); cell < cells_; cell += side_ * side_) {
        row.add(cell) = {-permeability(cell),      0, 0, 0, -0.1 * permeability(cell), 0, 0, 0,
                         -0.1 * permeability(cell)};
        total += permeability(cell);
      }
      row.add(cells_ + well) = {2 * total, 0, 0, 0.01 * total, total, 0, 0.01 * total, 0, total};
      row.append_to(matrix);
    }
    return matrix;
  }

 private:
  int top_of(int well) const {
    const auto along = [&](int place) { return (2 * place + 1) * side_ / (2 * wells_across_); };
    return along(well % wells_across_) + side_ * along(well / wells_across_);
  }

  double permeability(int number) const {
    const auto [x, y, z] = cell_of(number, side_);
    const auto layer = z / 4;
    const bool in_channel = std::sin(0.4 * y + 2 * std::sin(0.15 * x + layer) + 1.7 * layer) > 0.3;
    return std::pow(10, (in_channel ? 1 : -3) + 2 * uniform(number));
  }

  double pressure(int number) const {
    const auto [x, y, z] = cell_of(number, side_);
    return 0.02 * (std::sin(0.2 * x) + std::cos(0.15 * y) + 0.05 * z);
  }

  /// The derivatives of the flow from a cell to a neighbour, by the unknowns of either: pressure, water and
  /// gas.
  Square flow(int from, int to, bool vertical, int by) const {
    const double conductance = (vertical ? 0.2 : 2) / (1 / permeability(from) + 1 / permeability(to));
    const double drop = pressure(from) - pressure(to);
    const int upstream = drop > 0 || (drop == 0 && from < to) ? from : to;
    const double water = 0.2 + 0.3 * uniform(cells_ + upstream);
    const double gas = 0.1 + 0.1 * uniform(2 * cells_ + upstream);
    const double oil = 1 - water - gas;
    const double push = by == from ? conductance : -conductance;
    const double carry = by == upstream ? 2 * conductance * drop : 0;
    return {push * oil * oil, -carry * oil,
            -carry * oil,     push * water * water,
            carry * water,    0,
            push * gas * gas, 0,
            carry * gas};
  }

  BlockRow row_of_cell(int cell) const {
    Square own{2e-3, -1, -1, 1e-3, 1, 0, 5e-3, 0, 1};
    BlockRow row;
    std::size_t diagonal = 0;
    for_neighbours(cell, side_, true, [&](int other, const Cell& step) {
      diagonal = other == cell ? row.blocks.size() : diagonal;
      row.add(other) = flow(cell, other, step[2] != 0, other);
      if (other != cell) {
        std::ranges::transform(own, flow(cell, other, step[2] != 0, cell), own.begin(), std::plus());
      }
    });
    for (int well = 0; well < wells_across_ * wells_across_; ++well) {
      if (top_of(well) == cell % (side_ * side_)) {
        const double share = 0.1 * permeability(cell);
        row.add(cells_ + well) = {-share, 0, 0, -share, 0, 0, -share, 0, 0};
        std::ranges::transform(own, row.blocks.back(), own.begin(), std::minus());
      }
    }
    row.blocks[diagonal] = own;
    return row;
  }

  int side_;
  int cells_;
  int wells_across_;
};

}  // namespace

double uniform(std::uint64_t key) {
  return std::ldexp(static_cast<double>(kernel::mix_bits(key + 0x9e3779b97f4a7c15U) >> 11), -53);
}

std::vector<double> random_vector(std::int64_t size, std::uint64_t seed) {
  std::vector<double> vector(size);
  std::ranges::generate(vector, [key = seed << 40]() mutable { return 2 * uniform(key++) - 1; });
  return vector;
}

SparseMatrix<double> poisson(int side, int points) {
  const int size = side * side * side;
  SparseMatrix<double> matrix{size, size};
  matrix.indices.reserve(std::int64_t{points} * size);
  matrix.values.reserve(std::int64_t{points} * size);
  for (int row = 0; row < size; ++row) {
    for_neighbours(row, side, points == 7, [&](int column, const Cell&) {
      matrix.indices.push_back(column);
      matrix.values.push_back(column == row ? points - 1 : -1);
    });
    matrix.offsets.push_back(std::ssize(matrix.indices));
  }
  return matrix;
}

SparseMatrix<double> elasticity(int side) {
  std::array<Square, 64> brick{};
  for (int pair = 0; pair < 64; ++pair) {
    brick[pair] = brick_block(cell_of(pair / 8, 2), cell_of(pair % 8, 2));
  }
  const int nodes = side * side * side;
  SparseMatrix<double> matrix{3 * nodes, 3 * nodes};
  for (int node = 0; node < nodes; ++node) {
    const Cell cell = cell_of(node, side);
    BlockRow row;
    for_neighbours(node, side, false, [&](int other, const Cell& step) {
      Square& block = row.add(other);
      // Each brick that has both. Those before the first layer of x join it to the clamped face.
      for (int own = 0; own < 8; ++own) {
        int theirs = 0;
        bool shared = true;
        for (int axis = 0; axis < 3; ++axis) {
          const int first = cell[axis] - (own >> axis & 1);
          const int place = cell[axis] + step[axis] - first;
          shared = shared && first >= (axis == 0 ? -1 : 0) && first + 1 < side && (place == 0 || place == 1);
          theirs |= (place & 1) << axis;
        }
        if (shared) {
          std::ranges::transform(block, brick[8 * own + theirs], block.begin(), std::plus());
        }
      }
    });
    row.append_to(matrix);
  }
  return matrix;
}

SparseMatrix<double> reservoir(int side) {
  return Reservoir(side).jacobian();
}

SparseMatrix<double> rmat(CpuExecutor& cpu, int scale) {
  const std::int64_t vertices = std::int64_t{1} << scale;
  std::vector<Index> labels(vertices);
  std::iota(labels.begin(), labels.end(), 0);
  for (std::int64_t last = vertices - 1; last > 0; --last) {
    std::swap(labels[last], labels[kernel::mix_bits(last) % (last + 1)]);
  }
  Buffer<std::int64_t> edges(cpu, 16 * vertices);
  cpu.parallel_for(edges.size(), 4096, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t edge = begin; edge < end; ++edge) {
      std::uint64_t bits = 0;
      int from = 0;
      int to = 0;
      for (int level = 0; level < scale; ++level, bits >>= 16) {
        bits = level % 4 == 0 ? kernel::mix_bits(0x9e3779b97f4a7c15U * (32 * edge + level + 1)) : bits;
        const auto percent = static_cast<int>((bits & 0xffff) * 100 >> 16);
        from = 2 * from + static_cast<int>(percent >= 76);
        to = 2 * to + (static_cast<int>(percent >= 57) ^ static_cast<int>(percent >= 76) ^
                       static_cast<int>(percent >= 95));
      }
      edges.data()[edge] = std::int64_t{labels[from]} << 32 | labels[to];
    }
  });
  sort<std::int64_t>(cpu, edges.view(), edges.view());
  const View<std::int64_t> distinct(edges.data(),
                                    std::unique(edges.view().begin(), edges.view().end()) - edges.data());
  SparseMatrix<double> graph{vertices, vertices, std::vector<Offset>(vertices + 1)};
  graph.indices.reserve(distinct.size());
  for (const std::int64_t edge : distinct) {
    ++graph.offsets[(edge >> 32) + 1];
    graph.indices.push_back(static_cast<Index>(edge));
  }
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  graph.values.assign(distinct.size(), 1);
  return graph;
}

SparseMatrix<double> laplacian(const SparseMatrix<double>& graph, double ground) {
  SparseMatrix<double> matrix{graph.rows, graph.rows};
  for (Index row = 0; row < graph.rows; ++row) {
    std::vector<Index> columns(graph.indices.begin() + graph.offsets[row],
                               graph.indices.begin() + graph.offsets[row + 1]);
    const double diagonal = static_cast<double>(columns.size()) + ground;
    columns.insert(std::ranges::lower_bound(columns, row), row);
    for (const Index column : columns) {
      matrix.indices.push_back(column);
      matrix.values.push_back(column == row ? diagonal : -1);
    }
    matrix.offsets.push_back(std::ssize(matrix.indices));
  }
  return matrix;
}

SparseMatrix<double> saddle_point(CpuExecutor& cpu, int side) {
  const SparseMatrix<double> top = poisson(side);
  const auto size = static_cast<Index>(top.rows);
  std::vector<Triplet> entries;
  for (Index row = 0; row < size; ++row) {
    for (Offset entry = top.offsets[row]; entry < top.offsets[row + 1]; ++entry) {
      entries.push_back({row, top.indices[entry], top.values[entry]});
    }
    if (row % 3 < 2 && row / 3 < size / 3) {
      const double weight = (row % 3 == 0 ? 1 : -1) * (0.5 + uniform(row));
      entries.insert(entries.end(), {{size + row / 3, row, weight}, {row, size + row / 3, weight}});
    }
  }
  return from_triplets(cpu, size + size / 3, size + size / 3, view_of(entries));
}

std::vector<double> definite_matrices(int size, std::int64_t count) {
  std::vector<double> values(count * size * size);
  auto element = values.begin();
  for (std::int64_t column = 0; column < count * size; ++column) {
    const std::int64_t own = column % size;
    for (std::int64_t row = 0; row < size; ++row) {
      const double noise = uniform((column - own + std::min(row, own)) * size + std::max(row, own)) - 0.5;
      *element++ = row == own ? 1 + std::sqrt(size) + noise : noise;
    }
  }
  return values;
}

std::vector<double> times(const SparseMatrix<double>& matrix, const std::vector<double>& x) {
  std::vector<double> y(matrix.rows, 0);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      y[row] += matrix.values[entry] * x[matrix.indices[entry]];
    }
  }
  return y;
}

double norm(const std::vector<double>& vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

double distance(const std::vector<double>& one, const std::vector<double>& other) {
  std::vector<double> difference(other.size());
  std::ranges::transform(one, other, difference.begin(), std::minus());
  return norm(difference) == 0 ? 0 : norm(difference) / norm(other);
}

}  // namespace headrace::linalg
