// A scanner's text on the GPU.
#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/pinned_buffer.hpp"

namespace headrace::seq::match {

/// The text lies between two margins of `\n`, so that a kernel may load whole vectors across its ends.
class GpuText {
 public:
  static constexpr std::int64_t margin = 4096;

  /// The worker must outlive it.
  explicit GpuText(Context& worker) : worker_(&worker) {}

  /// Queues the copy on the worker's stream, and is done with `text` on return. Heeds the cancellation.
  void load(std::string_view text);

  /// Aligned to 256 bytes.
  const std::uint8_t* data() const { return bytes_.data() + margin; }
  std::int64_t size() const { return size_; }

 private:
  Context* worker_;
  Buffer<std::uint8_t> bytes_;
  PinnedBuffer<std::uint8_t> staging_;
  std::int64_t size_ = 0;
};

}  // namespace headrace::seq::match
