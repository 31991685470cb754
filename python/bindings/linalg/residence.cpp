#include "linalg/residence.hpp"

#include "headrace/core/error.hpp"

namespace headrace::python {

Residence::Residence(const Context& borrowed)
    : context_({.device = borrowed.options().device,
                .threads = borrowed.options().threads,
                .max_memory = borrowed.options().max_memory,
                .on_progress = [this](const Progress&) {
                  if (caller_.requested()) {
                    context_.options().cancellation.request();
                  }
                }}) {}

void Residence::run(Context& borrowed, const std::function<void(Context&)>& job) {
  if (is_inherited()) {
    throw ResourceError("this object was made before the process forked, and must be made again");
  }
  const std::scoped_lock lock(turn_);
  caller_ = borrowed.options().cancellation;
  context_.options().cancellation.withdraw();
  // It is the borrowed stream that waits for the arrays' producers.
  const bool on_gpu = borrowed.options().device.needs_gpu();
  if (on_gpu) {
    borrowed.gpu().synchronize();
  }
  job(context_);
  if (on_gpu) {
    context_.gpu().synchronize();
  }
}

}  // namespace headrace::python
