#include "linalg/dense/cpu.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::linalg {
namespace {

/// A task's strips stay in the second cache while groups of columns pass through the first.
constexpr int task_strips = 8;
constexpr int task_columns = 384;

/// Calls `body` on stretches that begin a multiple of `step` after `begin`.
template <class Body>
void for_stretches(CpuExecutor& cpu, int begin, int end, int step, const Body& body) {
  if (end - begin <= step) {
    body(Stretch{begin, end});
    return;
  }
  cpu.parallel_for(ceil_div(end - begin, step), 1, [&](std::int64_t first, std::int64_t last) {
    for (auto task = static_cast<int>(first); task < last; ++task) {
      body(Stretch{begin + task * step, std::min(end, begin + (task + 1) * step)});
    }
  });
}

/// Room for packed slabs of a block. That of a small block is on the stack, since the pool has a lock.
template <Real T>
class SlabRoom {
 public:
  SlabRoom(CpuExecutor& cpu, const DenseKernels<T>& kernels, Block<T> block) : group_(kernels.group) {
    const std::int64_t size = std::int64_t{round_up(block.rows, kernels.strip)} *
                              round_up(std::min(block.columns, slab_columns), group_);
    if (size > std::ssize(small_)) {
      large_ = Buffer<T>(cpu, size);
    }
  }

  Packed<T> for_columns(int columns) {
    return {large_.size() > 0 ? large_.data() : small_.data(), columns, round_up(columns, group_)};
  }

 private:
  alignas(64) std::array<T, 2048> small_;
  Buffer<T> large_;
  int group_;
};

template <Real T>
void subtract_slab(CpuExecutor& cpu, const DenseKernels<T>& kernels, Packed<T> left, Packed<T> right,
                   Stretch columns, const Target<T>& target) {
  const int rows = target.left.rows;
  for_stretches(cpu, columns.begin - columns.begin % kernels.strip, rows, task_strips * kernels.strip,
                [&](Stretch task_rows) {
                  const int first = columns.begin - columns.begin % kernels.group;
                  for_stretches(
                      cpu, first, std::min(columns.end, task_rows.end), task_columns, [&](Stretch task) {
                        cpu.cancellation().throw_if_requested();
                        kernels.subtract_product(left, right, task_rows,
                                                 {std::max(task.begin, columns.begin), task.end}, target);
                      });
                });
}

/// Columns whose triangle is solved by scalars, before vectors take the rows below.
constexpr int narrow_columns = 8;
/// Columns whose triangle one thread solves, before all take the rows below.
constexpr int wide_columns = 128;
constexpr int task_rows = 1024;

}  // namespace

template <Real T>
std::optional<int> factor_trapezoid(CpuExecutor& cpu, Block<T> trapezoid, Block<T> rest, T least) {
  const DenseKernels<T> kernels = dense_kernels<T>();
  SlabRoom<T> room(cpu, kernels, trapezoid);
  for (int first = 0; first < trapezoid.columns; first += slab_columns) {
    const Block<T> remaining = trapezoid.from(first);
    const Block<T> slab = remaining.part(0, 0, remaining.rows, std::min(slab_columns, remaining.columns));
    const Packed<T> packed = room.for_columns(slab.columns);
    const Stretch top{0, round_up(slab.columns, kernels.strip)};
    std::array<T, slab_columns> reciprocals;
    kernels.pack(slab, top, true, packed);
    if (const int failed =
            kernels.factor_top(packed, std::max(least, std::numeric_limits<T>::min()), reciprocals.data());
        failed >= 0) {
      return first + failed;
    }
    kernels.unpack(packed, top, slab);
    for_stretches(cpu, top.end, slab.rows, task_strips / 2 * kernels.strip, [&](Stretch rows) {
      kernels.pack(slab, rows, true, packed);
      kernels.solve_strips(packed, rows, reciprocals.data());
      kernels.unpack(packed, rows, slab);
    });
    subtract_slab(cpu, kernels, packed, packed, {slab.columns, remaining.columns + rest.columns},
                  {remaining, rest, first == 0});
  }
  return std::nullopt;
}

template <Real T>
void subtract_product(CpuExecutor& cpu, Block<T> left, Block<T> right, Block<T> trapezoid, bool blank) {
  if (trapezoid.columns == 0) {
    return;
  }
  const DenseKernels<T> kernels = dense_kernels<T>();
  SlabRoom<T> left_room(cpu, kernels, left);
  SlabRoom<T> right_room(cpu, kernels, right);
  for (int first = 0; first < left.columns || (first == 0 && blank); first += slab_columns) {
    const int columns = std::min(slab_columns, left.columns - first);
    const auto pack = [&](Block<T> block, SlabRoom<T>& room) {
      const Packed<T> packed = room.for_columns(columns);
      for_stretches(cpu, 0, block.rows, task_strips * kernels.strip, [&](Stretch rows) {
        kernels.pack(block.part(0, first, block.rows, columns), rows, false, packed);
      });
      return packed;
    };
    const Target<T> target = blank ? Target<T>{trapezoid.part(0, 0, trapezoid.rows, 0), trapezoid, first == 0}
                                   : Target<T>{trapezoid, {}};
    subtract_slab(cpu, kernels, pack(left, left_room), pack(right, right_room), {0, trapezoid.columns},
                  target);
  }
}

template <Real T>
void solve_forward(CpuExecutor& cpu, Block<T> trapezoid, T* x) {
  const auto subtract_columns = dense_kernels<T>().subtract_columns;
  for (int first = 0; first < trapezoid.columns; first += wide_columns) {
    const int end = std::min(first + wide_columns, trapezoid.columns);
    for (int begin = first; begin < end; begin += narrow_columns) {
      const int stop = std::min(begin + narrow_columns, end);
      for (int column = begin; column < stop; ++column) {
        x[column] /= *trapezoid.at(column, column);
        for (int row = column + 1; row < stop; ++row) {
          x[row] -= *trapezoid.at(row, column) * x[column];
        }
      }
      subtract_columns(trapezoid.part(stop, begin, end - stop, stop - begin), x + begin, 1, x + stop);
    }
    for_stretches(cpu, end, trapezoid.rows, task_rows, [&](Stretch rows) {
      subtract_columns(trapezoid.part(rows.begin, first, rows.end - rows.begin, end - first), x + first, 1,
                       x + rows.begin);
    });
  }
}

template <Real T>
void solve_backward(CpuExecutor& cpu, Block<T> trapezoid, T* x) {
  const auto subtract_dots = dense_kernels<T>().subtract_dots;
  for (int end = trapezoid.columns; end > 0; end -= wide_columns) {
    const int first = std::max(0, end - wide_columns);
    const int below = trapezoid.rows - end;
    for_stretches(cpu, first, end, below > task_rows ? 2 * narrow_columns : wide_columns,
                  [&](Stretch columns) {
                    subtract_dots(trapezoid.part(end, columns.begin, below, columns.end - columns.begin),
                                  x + end, x + columns.begin);
                  });
    for (int stop = end; stop > first; stop -= narrow_columns) {
      const int begin = std::max(first, stop - narrow_columns);
      subtract_dots(trapezoid.part(stop, begin, end - stop, stop - begin), x + stop, x + begin);
      for (int column = stop - 1; column >= begin; --column) {
        for (int row = column + 1; row < stop; ++row) {
          x[column] -= *trapezoid.at(row, column) * x[row];
        }
        x[column] /= *trapezoid.at(column, column);
      }
    }
  }
}

template std::optional<int> factor_trapezoid(CpuExecutor&, Block<float>, Block<float>, float);
template std::optional<int> factor_trapezoid(CpuExecutor&, Block<double>, Block<double>, double);
template void subtract_product(CpuExecutor&, Block<float>, Block<float>, Block<float>, bool);
template void subtract_product(CpuExecutor&, Block<double>, Block<double>, Block<double>, bool);
template void solve_forward(CpuExecutor&, Block<float>, float*);
template void solve_forward(CpuExecutor&, Block<double>, double*);
template void solve_backward(CpuExecutor&, Block<float>, float*);
template void solve_backward(CpuExecutor&, Block<double>, double*);

}  // namespace headrace::linalg
