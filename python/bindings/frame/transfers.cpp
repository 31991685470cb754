#include "frame/transfers.hpp"

#include <algorithm>

namespace headrace::python {
namespace {

/// So that a request to stop is seen during a long copy.
void in_pieces(const Executor& executor, std::int64_t bytes,
               const std::function<void(std::int64_t, std::size_t)>& copy) {
  constexpr std::int64_t piece = std::int64_t{128} << 20;
  for (std::int64_t first = 0; first < bytes; first += piece) {
    executor.cancellation().throw_if_requested();
    copy(first, static_cast<std::size_t>(std::min(piece, bytes - first)));
  }
}

}  // namespace

bool Transfers::is_in_place(const Array& array) const {
  if (array.on_gpu() && !executor_->on_gpu()) {
    throw InputError("a job on the CPU cannot take an array on a GPU");
  }
  return array.on_gpu() == executor_->on_gpu();
}

View<const std::byte> Transfers::input_bytes(const Array& array) {
  const View<const std::byte> given = array.bytes();
  if (is_in_place(array)) {
    return given;
  }
  Buffer<std::byte>& copy = copies_.emplace_back(Copy{.on_device = {*executor_, given.size()}}).on_device;
  in_pieces(*executor_, given.size(), [&](std::int64_t first, std::size_t bytes) {
    executor_->upload(copy.data() + first, given.data() + first, bytes);
  });
  return copy.view();
}

View<std::byte> Transfers::output_bytes(const Array& array) {
  const View<std::byte> given = array.writable_bytes();
  if (is_in_place(array)) {
    return given;
  }
  copies_.push_back({.on_device = {*executor_, given.size()}, .destination = given.data()});
  return copies_.back().on_device.view();
}

void Transfers::finish() {
  for (const Copy& copy : copies_) {
    if (copy.destination != nullptr) {
      in_pieces(*executor_, copy.on_device.size(), [&](std::int64_t first, std::size_t bytes) {
        executor_->download(copy.destination + first, copy.on_device.data() + first, bytes);
      });
    }
  }
  executor_->synchronize();
}

void run_on_arrays(Session& session, double seconds, const std::function<void(Executor&, Transfers&)>& job) {
  session.run(seconds, [&](Context& context) {
    Executor& executor =
        context.options().device.needs_gpu() ? static_cast<Executor&>(context.gpu()) : context.cpu();
    Transfers transfers(executor);
    try {
      job(executor, transfers);
    } catch (...) {
      executor.synchronize();
      throw;
    }
    transfers.finish();
  });
}

}  // namespace headrace::python
