#include "headrace/core/transfer.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/pinned_buffer.hpp"

namespace headrace {
namespace {

/// Pinning two of these takes 6 ms the first time, which smaller arrays would not win back.
constexpr std::int64_t piece_bytes = std::int64_t{8} << 20;
constexpr std::int64_t least_staged_bytes = 2 * piece_bytes;

void copy_in_parallel(CpuExecutor& cpu, std::byte* to, View<const std::byte> from) {
  constexpr std::int64_t grain = std::int64_t{256} << 10;
  cpu.parallel_for(from.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    cpu.cancellation().throw_if_requested();
    std::copy(from.data() + begin, from.data() + end, to + begin);
  });
}

template <class Byte>
View<Byte> piece_of(View<Byte> bytes, std::int64_t piece) {
  return bytes.subview(piece * piece_bytes, std::min(piece_bytes, bytes.size() - piece * piece_bytes));
}

/// The bus works on one while the threads work on the other.
using Stages = std::array<PinnedBuffer<std::byte>, 2>;

Stages make_stages(Executor& executor) {
  auto& gpu = dynamic_cast<GpuExecutor&>(executor);
  return {PinnedBuffer<std::byte>(gpu, piece_bytes), PinnedBuffer<std::byte>(gpu, piece_bytes)};
}

}  // namespace

Executor& choose(Context& context, Memory memory, const Cost& cost) {
  if (memory == Memory::host) {
    return context.choose(cost);
  }
  if (context.options().device.kind == Device::Kind::cpu) {
    throw InputError("a job on the CPU cannot take an array on a GPU");
  }
  return context.gpu();
}

void upload_bytes(Context& context, Executor& executor, View<std::byte> to, View<const std::byte> from_host) {
  assert(to.size() == from_host.size());
  if (!executor.on_gpu()) {
    copy_in_parallel(context.cpu(), to.data(), from_host);
  } else if (to.size() >= least_staged_bytes) {
    Stages stages = make_stages(executor);
    for (std::int64_t piece = 0; piece < ceil_div(to.size(), piece_bytes); ++piece) {
      copy_in_parallel(context.cpu(), stages[piece % 2].data(), piece_of(from_host, piece));
      executor.synchronize();
      stages[piece % 2].queue_upload(piece_of(to, piece));
    }
  } else if (!to.empty()) {
    executor.upload(to.data(), from_host.data(), static_cast<std::size_t>(to.size()));
  }
  executor.synchronize();
}

void download_bytes(Context& context, Executor& executor, View<std::byte> to_host,
                    View<const std::byte> from) {
  assert(to_host.size() == from.size());
  if (!executor.on_gpu()) {
    copy_in_parallel(context.cpu(), to_host.data(), from);
  } else if (from.size() >= least_staged_bytes) {
    Stages stages = make_stages(executor);
    const std::int64_t pieces = ceil_div(from.size(), piece_bytes);
    stages[0].queue_download(piece_of(from, 0));
    for (std::int64_t piece = 0; piece < pieces; ++piece) {
      executor.synchronize();
      if (piece + 1 < pieces) {
        stages[(piece + 1) % 2].queue_download(piece_of(from, piece + 1));
      }
      const View<std::byte> place = piece_of(to_host, piece);
      copy_in_parallel(context.cpu(), place.data(), stages[piece % 2].view().subview(0, place.size()));
    }
  } else if (!from.empty()) {
    executor.download(to_host.data(), from.data(), static_cast<std::size_t>(from.size()));
  }
}

}  // namespace headrace
