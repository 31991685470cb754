// The GPU updates the next panel first, and sends its square to the CPU. While that is factored, the GPU
// updates the rest. Panels narrow as the matrix shrinks, so that the CPU's part stays hidden, and the last is
// the CPU's.
#include <algorithm>

#include "headrace/core/buffer.hpp"
#include "headrace/core/bytes.hpp"
#include "headrace/core/integers.hpp"
#include "linalg/dense/cpu.hpp"
#include "linalg/dense/hybrid.hpp"
#include "linalg/dense/passes.hpp"
#include "linalg/dense/staging.hpp"

#include "linalg/vendor/blas.hpp"

namespace headrace::linalg {
namespace {

constexpr int narrowest_panel = 128;
constexpr int widest_panel = 512;
constexpr int narrowest_slab = 16;

/// The CPU needs w^3 / 3 operations, and the GPU has m^2 w meanwhile, at some 1,500 times the rate.
int panel_width(int rows, int columns) {
  const int width = std::clamp(rows / 24 / narrowest_panel * narrowest_panel, narrowest_panel, widest_panel);
  return columns < width + narrowest_panel / 2 && columns <= widest_panel ? columns : width;
}

/// trapezoid -= left left', for as many columns as the trapezoid has.
template <Real T>
void subtract_from_trapezoid(Blas<T>& blas, Block<T> left, Block<T> trapezoid) {
  const int width = trapezoid.columns;
  const int below = trapezoid.rows - width;
  if (width == 0 || left.columns == 0) {
    return;
  }
  const Block<T> top = left.part(0, 0, width, left.columns);
  blas.subtract_square(top, trapezoid.part(0, 0, width, width));
  if (below > 0) {
    blas.subtract_product(left.part(width, 0, below, left.columns), top, true,
                          trapezoid.part(width, 0, below, width));
  }
}

template <Real T>
std::optional<int> factor_slab(Context& context, Blas<T>& blas, Block<T> slab) {
  GpuExecutor& gpu = context.gpu();
  const std::int64_t widest = std::min(widest_panel, slab.columns);
  Buffer<T> gpu_square(gpu, widest * widest);
  PinnedBuffer<T> host_square(gpu, widest * widest);
  Block<T> last_panel{};  // Its rows from the next panel's on.
  for (int first = 0, width = 0; first < slab.columns; first += width) {
    const Block<T> remaining = slab.from(first);
    width = panel_width(remaining.rows, remaining.columns);
    const int below = remaining.rows - width;
    const Block<T> square = remaining.part(0, 0, width, width);
    const Block<T> packed = block_of(gpu_square.data(), width, width);
    const View<T> elements = gpu_square.view().subview(0, width * width);

    subtract_from_trapezoid(blas, last_panel, remaining.part(0, 0, remaining.rows, width));
    copy_lower(gpu, square, packed);
    host_square.queue_download(elements);
    gpu.synchronize();
    subtract_from_trapezoid(blas, last_panel.part(width, 0, below, last_panel.columns),
                            remaining.from(width));
    if (const std::optional<int> failed =
            factor_trapezoid(context.cpu(), block_of(host_square.data(), width, width))) {
      return first + *failed;
    }
    host_square.queue_upload(elements);
    copy_lower(gpu, packed, square);
    last_panel = remaining.part(width, 0, below, width);
    if (below > 0) {
      blas.divide(Division::right_transposed, square, last_panel);
    }
  }
  return std::nullopt;
}

struct SlabShape {
  int columns;
  int earlier_columns;  ///< That pass through at a time to update it.
};

SlabShape shape_within(std::int64_t elements, int rows, bool is_first) {
  // The panel's square takes no more than a slab's columns times its widest panel.
  const std::int64_t fitting = elements / (rows + std::min(rows, widest_panel));
  const int earlier = is_first ? 0 : static_cast<int>(std::min<std::int64_t>(fitting / 4, 2 * widest_panel));
  return {static_cast<int>(std::min<std::int64_t>(rows, fitting - earlier)), earlier};
}

}  // namespace

template <Real T>
std::optional<int> factor_hybrid(Context& context, Block<T> matrix, Memory memory) {
  GpuExecutor& gpu = context.gpu();
  const std::unique_ptr<Blas<T>> blas = open_blas<T>(gpu);
  if (memory == Memory::gpu) {
    return factor_slab(context, *blas, matrix);
  }
  // cuBLAS and the pool's rounding take some too.
  const std::int64_t elements = gpu.available_memory() / 8 * 7 / std::int64_t{sizeof(T)};
  if (shape_within(elements, matrix.rows, true).columns < std::min(narrowest_slab, matrix.rows)) {
    throw MemoryError("a matrix of " + std::to_string(matrix.rows) + " rows needs at least " +
                      format_bytes(std::int64_t{sizeof(T)} * 3 * narrowest_slab * matrix.rows) +
                      " on the GPU, and " + format_bytes(gpu.available_memory()) + " is available");
  }
  Staging<T> staging(context, matrix.rows);
  for (int first = 0; first < matrix.rows;) {
    const int rows = matrix.rows - first;
    context.checkpoint("factoring", static_cast<double>(first) / matrix.rows);
    const SlabShape shape = shape_within(elements, rows, first == 0);
    Buffer<T> slab_room(gpu, std::int64_t{rows} * shape.columns);
    Buffer<T> earlier_room(gpu, std::int64_t{rows} * std::min(first, shape.earlier_columns));
    const Block<T> slab = block_of(slab_room.data(), rows, shape.columns);
    const Block<T> on_host = matrix.part(first, first, rows, shape.columns);
    staging.upload(on_host, slab.values);
    for (int column = 0; column < first; column += shape.earlier_columns) {
      const Block<T> earlier =
          block_of(earlier_room.data(), rows, std::min(shape.earlier_columns, first - column));
      staging.upload(matrix.part(first, column, rows, earlier.columns), earlier.values, true);
      subtract_from_trapezoid(*blas, earlier, slab);
    }
    if (const std::optional<int> failed = factor_slab(context, *blas, slab)) {
      return first + *failed;
    }
    staging.download(slab.values, on_host);
    first += shape.columns;
  }
  return std::nullopt;
}

template std::optional<int> factor_hybrid(Context&, Block<float>, Memory);
template std::optional<int> factor_hybrid(Context&, Block<double>, Memory);

}  // namespace headrace::linalg
