#include "linalg/dense/staging.hpp"

#include <algorithm>

namespace headrace::linalg {
namespace {

template <Real T>
void copy_columns(CpuExecutor& cpu, Block<T> from, Block<T> to, int first_diagonal, bool whole) {
  constexpr int task_elements = 1 << 15;
  cpu.cancellation().throw_if_requested();
  cpu.parallel_for(from.columns, task_elements / from.rows, [&](std::int64_t begin, std::int64_t end) {
    for (auto column = static_cast<int>(begin); column < end; ++column) {
      const int top = whole ? 0 : first_diagonal + column;
      std::copy_n(from.at(top, column), from.rows - top, to.at(top, column));
    }
  });
}

}  // namespace

template <Real T>
Staging<T>::Staging(Context& context, int size) : context_(&context) {
  constexpr std::int64_t usual_elements = (std::int64_t{8} << 20) / sizeof(T);
  const std::int64_t elements =
      std::max<std::int64_t>(size, std::min(usual_elements, std::int64_t{size} * size));
  stages_ = {PinnedBuffer<T>(context.gpu(), elements), PinnedBuffer<T>(context.gpu(), elements)};
}

template <Real T>
void Staging<T>::upload(Block<T> host, T* gpu, bool whole) {
  const auto step = static_cast<int>(stages_[0].size() / host.rows);
  context_->gpu().synchronize();
  for (int first = 0; first < host.columns; first += step) {
    const int columns = std::min(step, host.columns - first);
    PinnedBuffer<T>& stage = stages_[first / step % 2];
    copy_columns(context_->cpu(), host.part(0, first, host.rows, columns),
                 block_of(stage.data(), host.rows, columns), first, whole);
    context_->gpu().synchronize();
    stage.queue_upload({gpu + std::int64_t{first} * host.rows, std::int64_t{columns} * host.rows});
  }
}

template <Real T>
void Staging<T>::download(const T* gpu, Block<T> host) {
  const auto step = static_cast<int>(stages_[0].size() / host.rows);
  const auto queue = [&](int first) {
    const std::int64_t columns = std::min(step, host.columns - first);
    stages_[first / step % 2].queue_download({gpu + std::int64_t{first} * host.rows, columns * host.rows});
  };
  queue(0);
  for (int first = 0; first < host.columns; first += step) {
    context_->gpu().synchronize();
    if (first + step < host.columns) {
      queue(first + step);
    }
    const int columns = std::min(step, host.columns - first);
    copy_columns(context_->cpu(), block_of(stages_[first / step % 2].data(), host.rows, columns),
                 host.part(0, first, host.rows, columns), first, false);
  }
}

template class Staging<float>;
template class Staging<double>;

}  // namespace headrace::linalg
