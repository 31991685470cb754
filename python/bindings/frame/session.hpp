#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>
#include <limits>

#include "frame/context_pool.hpp"
#include "frame/keywords.hpp"
#include "headrace/core/context.hpp"

namespace headrace::python {

/// One call's choice of device, threads and memory, and the context that it borrows for them.
class Session {
 public:
  static constexpr double unknown_seconds = std::numeric_limits<double>::infinity();

  /// Reads `device`, `threads` and `max_memory`. `array_gpu` is where the call's arrays lie, or -1.
  explicit Session(const Keywords& keywords, int array_gpu = -1);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// The `cudaStream_t` of the next job, for the producers of its arrays.
  std::uintptr_t stream();

  /// Runs a job without the GIL. `seconds` is about the most that it can take on one thread of the CPU. A
  /// brief job gets no thread to be interrupted from, and under `auto` no GPU.
  void run(double seconds, const std::function<void(Context&)>& job);

 private:
  void attempt(bool brief, const std::function<void(Context&)>& job);

  Resources resources_;
  bool arrays_on_gpu_;
  ContextPool::Loan loan_;
};

void bind_session(nanobind::module_& native);

}  // namespace headrace::python
