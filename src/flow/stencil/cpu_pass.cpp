// A thread marches a tile through the planes. For each step it keeps a ring of the latest planes, which stays
// in its cache, and each step has a narrower margin than the one before.
#include "flow/stencil/cpu_pass.hpp"

#include <algorithm>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::flow {
namespace {

struct Range {
  int begin = 0;
  int end = 0;
};

using Tile = std::array<Range, 3>;

template <class T>
class Rings {
 public:
  Rings(CpuExecutor& cpu, const CpuRule<T>& rule, const StencilPass<T>& pass, const std::array<int, 3>& sizes)
      : rule_(&rule),
        pass_(&pass),
        lead_(round_up(pass.steps * rule.radius[0], 16)),
        pitch_(round_up(2 * lead_ + sizes[0] + stencil_overrun, 32) + 16),
        rows_(sizes[1] + 2 * pass.steps * rule.radius[1]),
        planes_(2 * rule.radius[2] + 1),
        values_(cpu, std::int64_t{pitch_} * rows_ * planes_ * rule.fields * (pass.steps + 1)),
        around_(rule.fields * planes_ * (2 * rule.radius[1] + 1)),
        next_(rule.fields) {
    values_.fill_bytes(0);
  }

  void march(const Tile& tile) {
    tile_ = tile;
    const int radius = rule_->radius[2];
    for (int newest = tile[2].begin - pass_->steps * radius; newest < tile[2].end + pass_->steps * radius;
         ++newest) {
      for (int level = 0; level <= pass_->steps; ++level) {
        const int plane = newest - level * radius;
        if (const Range planes = needed(2, level); plane < planes.begin || plane >= planes.end) {
          continue;
        }
        for (Range rows = needed(1, level); rows.begin < rows.end; ++rows.begin) {
          level == 0 ? read(plane, rows.begin) : compute(level, plane, rows.begin);
          level == pass_->steps ? write(plane, rows.begin) : mirror(level, plane, rows.begin);
        }
      }
    }
  }

 private:
  /// Whether the columns beyond the ends are copies. If so, a row is computed in one run.
  bool has_images() const {
    const StencilAxis& axis = pass_->axes[0];
    return axis.reflects || (axis.wraps && tile_[0].end - tile_[0].begin == axis.cells);
  }

  /// After so many steps. Only a periodic axis has cells beyond its ends.
  Range needed(int axis, int level) const {
    const int margin = (pass_->steps - level) * rule_->radius[axis];
    const Range range{tile_[axis].begin - margin, tile_[axis].end + margin};
    return pass_->axes[axis].wraps && (axis > 0 || !has_images())
               ? range
               : Range{std::max(range.begin, 0), std::min(range.end, pass_->axes[axis].cells)};
  }

  int kept(int axis, int place) const {
    return pass_->axes[axis].wraps ? place : pass_->axes[axis].fold(place);
  }

  T* at(int level, int field, int plane, int row, int column) {
    const int slot = (plane - tile_[2].begin + pass_->steps * planes_) % planes_;
    const int line = row - tile_[1].begin + pass_->steps * rule_->radius[1];
    return values_.data() +
           ((std::int64_t{level * rule_->fields + field} * planes_ + slot) * rows_ + line) * pitch_ + lead_ +
           (column - tile_[0].begin);
  }

  /// Calls `visit(column, cell, count)` for each run of needed columns whose cells follow one another.
  template <class Visit>
  void in_runs(int level, const Visit& visit) const {
    for (Range columns = needed(0, level); columns.begin < columns.end;) {
      const int cell = pass_->axes[0].fold(columns.begin);
      const int count = std::min(columns.end - columns.begin, pass_->axes[0].cells - cell);
      visit(columns.begin, cell, count);
      columns.begin += count;
    }
  }

  void read(int plane, int row) {
    const T* const line = pass_->plane(plane) + pass_->axes[1].fold(row) * pass_->row_stride;
    for (int field = 0; field < rule_->fields; ++field) {
      in_runs(0, [&](int column, int cell, int count) {
        std::copy_n(line + field * pass_->field_stride + cell, count, at(0, field, plane, row, column));
      });
    }
  }

  void write(int plane, int row) {
    T* const line = pass_->to + (plane - pass_->first_plane) * pass_->plane_stride + row * pass_->row_stride;
    for (int field = 0; field < rule_->fields; ++field) {
      std::copy_n(at(pass_->steps, field, plane, row, tile_[0].begin), tile_[0].end - tile_[0].begin,
                  line + field * pass_->field_stride + tile_[0].begin);
    }
  }

  void mirror(int level, int plane, int row) {
    const StencilAxis& axis = pass_->axes[0];
    const Range columns = needed(0, level);
    for (int field = 0; has_images() && field < rule_->fields; ++field) {
      for (int beyond = 1; beyond <= rule_->radius[0]; ++beyond) {
        if (columns.begin == 0) {
          *at(level, field, plane, row, -beyond) = *at(level, field, plane, row, axis.fold(-beyond));
        }
        if (const int column = axis.cells - 1 + beyond; columns.end == axis.cells) {
          *at(level, field, plane, row, column) = *at(level, field, plane, row, axis.fold(column));
        }
      }
    }
  }

  void keep(int level, int plane, int row, Range columns) {
    for (int field = 0; field < rule_->fields && columns.begin < columns.end; ++field) {
      std::copy_n(at(level - 1, field, plane, row, columns.begin), columns.end - columns.begin,
                  at(level, field, plane, row, columns.begin));
    }
  }

  void compute(int level, int plane, int row) {
    const auto& axes = pass_->axes;
    const auto [across, down, deep] = rule_->radius;
    const Range columns = needed(0, level);
    if (axes[2].is_fixed(plane, deep) || axes[1].is_fixed(row, down)) {
      keep(level, plane, row, columns);
      return;
    }
    in_runs(level, [&](int column, int cell, int count) { apply(level, plane, row, column, cell, count); });
    if (!axes[0].wraps && !axes[0].reflects) {
      keep(level, plane, row, {columns.begin, std::min(across, columns.end)});
      keep(level, plane, row, {std::max(axes[0].cells - across, columns.begin), columns.end});
    }
  }

  void apply(int level, int plane, int row, int column, int cell, int count) {
    const auto [across, down, deep] = rule_->radius;
    const T** line = around_.data();
    for (int field = 0; field < rule_->fields; ++field) {
      for (int other_plane = plane - deep; other_plane <= plane + deep; ++other_plane) {
        const T* const middle = at(level - 1, field, kept(2, other_plane), row, column);
        for (int other_row = row - down; other_row <= row + down; ++other_row) {
          *line++ = middle + (kept(1, other_row) - row) * pitch_;
        }
      }
      next_[field] = at(level, field, plane, row, column);
    }
    (*rule_->apply)({around_.data(),
                     next_.data(),
                     count,
                     {cell, pass_->axes[1].fold(row), pass_->axes[2].fold(plane)},
                     pass_->first_step + level - 1});
  }

  const CpuRule<T>* rule_;
  const StencilPass<T>* pass_;
  int lead_;
  int pitch_;
  int rows_;
  int planes_;
  Buffer<T> values_;
  std::vector<const T*> around_;
  std::vector<T*> next_;
  Tile tile_{};
};

}  // namespace

template <class T>
void run_pass(CpuExecutor& cpu, const CpuRule<T>& rule, const StencilPass<T>& pass) {
  const Tile whole{{{0, pass.axes[0].cells}, {0, pass.axes[1].cells}, {pass.begin, pass.end}}};
  const int widest = (rule.radius[1] > 0 ? 2048 : 8192) / static_cast<int>(sizeof(T));
  std::array<int, 3> sizes{round_up(ceil_div(whole[0].end, ceil_div(whole[0].end, widest)), 16),
                           rule.radius[1] > 0 ? ceil_div(whole[1].end, ceil_div(whole[1].end, 24)) : 1, 0};
  const std::int64_t across = ceil_div(whole[0].end, sizes[0]);
  const std::int64_t in_plane = across * ceil_div(whole[1].end, sizes[1]);
  const int runs = static_cast<int>(ceil_div(cpu.threads() == 1 ? 1 : 4 * cpu.threads(), in_plane));
  sizes[2] = std::max(ceil_div(pass.end - pass.begin, runs), 8 * pass.steps * rule.radius[2]);
  cpu.parallel_for(
      in_plane * ceil_div(pass.end - pass.begin, sizes[2]), 1, [&](std::int64_t begin, std::int64_t end) {
        Rings<T> rings(cpu, rule, pass, sizes);
        for (std::int64_t number = begin; number < end; ++number) {
          const std::array places{number % across, number % in_plane / across, number / in_plane};
          Tile tile;
          for (int axis = 0; axis < 3; ++axis) {
            tile[axis].begin = whole[axis].begin + static_cast<int>(places[axis] * sizes[axis]);
            tile[axis].end = std::min(tile[axis].begin + sizes[axis], whole[axis].end);
          }
          rings.march(tile);
        }
      });
}

template void run_pass(CpuExecutor&, const CpuRule<float>&, const StencilPass<float>&);
template void run_pass(CpuExecutor&, const CpuRule<double>&, const StencilPass<double>&);

}  // namespace headrace::flow
