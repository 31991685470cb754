#include "frame/transfers.hpp"

#include "headrace/core/transfer.hpp"

namespace headrace::python {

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
  upload_bytes(*context_, *executor_, copy.view(), given);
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
      download_bytes(*context_, *executor_, {copy.destination, copy.on_device.size()}, copy.on_device.view());
    }
  }
  executor_->synchronize();
}

void run_on_arrays(Session& session, double seconds, const std::function<void(Executor&, Transfers&)>& job) {
  session.run(seconds, [&](Context& context) {
    Executor& executor =
        context.options().device.needs_gpu() ? static_cast<Executor&>(context.gpu()) : context.cpu();
    Transfers transfers(context, executor);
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
