#include "flow/case/passage.hpp"

#include <queue>

#include "flow/case/setting.hpp"

namespace headrace::flow {
namespace {

template <class Visit>
void for_cells_beside(const Case& problem, Boundary::Type type, const Visit& visit) {
  for (int side = 0; side < 2 * problem.dimensions; ++side) {
    const int axis = side / 2;
    const Box layer = cells_beside(problem.cells, axis, side % 2);
    for (std::int64_t number = 0; problem.boundaries[axis][side % 2].type == type && number < layer.cells();
         ++number) {
      visit(layer.cell(number));
    }
  }
}

}  // namespace

Passage find_passage(const Case& problem, std::vector<std::uint8_t> solid) {
  constexpr std::uint8_t unseen = 0;
  constexpr std::uint8_t reached = 255;
  const auto state_of = [&](const Cell& cell) -> std::uint8_t& {
    return solid[(std::int64_t{cell[2]} * problem.cells[1] + cell[1]) * problem.cells[0] + cell[0]];
  };
  // Whole runs along x are marked at once, so that memory is read in order.
  std::queue<Cell> seeds;
  for_cells_beside(problem, Boundary::Type::outlet, [&](const Cell& cell) { seeds.push(cell); });
  const auto seed_beside = [&](Cell cell, int axis, int step, bool follows_seed) {
    const int count = problem.cells[axis];
    cell[axis] = is_periodic(problem, axis) ? (cell[axis] + step + count) % count : cell[axis] + step;
    const bool is_unseen = cell[axis] >= 0 && cell[axis] < count && state_of(cell) == unseen;
    if (is_unseen && !follows_seed) {
      seeds.push(cell);
    }
    return is_unseen;
  };
  for (; !seeds.empty(); seeds.pop()) {
    Cell cell = seeds.front();
    if (state_of(cell) != unseen) {
      continue;
    }
    while (cell[0] > 0 && state_of({cell[0] - 1, cell[1], cell[2]}) == unseen) {
      --cell[0];
    }
    seed_beside(cell, 0, -1, false);
    std::array<bool, 6> has_seed{};
    for (; cell[0] < problem.cells[0] && state_of(cell) == unseen; ++cell[0]) {
      state_of(cell) = reached;
      for (int side = 2; side < 2 * problem.dimensions; ++side) {
        has_seed[side] = seed_beside(cell, side / 2, side % 2 * 2 - 1, has_seed[side]);
      }
    }
    seed_beside(cell, 0, 0, false);
  }
  Passage passage;
  for_cells_beside(problem, Boundary::Type::inlet, [&](const Cell& cell) {
    passage.open += state_of(cell) == reached ? 1 : 0;
    passage.sealed += state_of(cell) == unseen ? 1 : 0;
  });
  return passage;
}

}  // namespace headrace::flow
