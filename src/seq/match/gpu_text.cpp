#include "seq/match/gpu_text.hpp"

#include <algorithm>
#include <cstring>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/room.hpp"

namespace headrace::seq::match {
namespace {

/// Large enough to hide the cost of a call, and small enough to stay in a core's cache.
constexpr std::int64_t piece_bytes = std::int64_t{1} << 19;

}  // namespace

void GpuText::load(std::string_view text) {
  GpuExecutor& gpu = worker_->gpu();
  size_ = narrow<std::int32_t>(text.size(), "the size of a text to scan");
  const std::int64_t bytes = round_up(size_ + 2 * margin, margin);
  kernel::make_room(gpu, bytes_, bytes, bytes);
  if (staging_.size() == 0) {
    staging_ = PinnedBuffer<std::uint8_t>(gpu, 2 * piece_bytes);
  }
  gpu.synchronize();
  gpu.fill(bytes_.data(), '\n', margin);
  gpu.fill(bytes_.data() + margin + size_, '\n', margin);
  // One half of the staging buffer is filled while the other is on its way.
  for (std::int64_t first = 0; first < size_; first += piece_bytes) {
    worker_->options().cancellation.throw_if_requested();
    const auto count = static_cast<std::size_t>(std::min(piece_bytes, size_ - first));
    std::uint8_t* const half = staging_.data() + first % (2 * piece_bytes);
    std::memcpy(half, text.data() + first, count);
    gpu.synchronize();
    gpu.queue_upload(bytes_.data() + margin + first, half, count);
  }
}

}  // namespace headrace::seq::match
