#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "frame/array.hpp"
#include "frame/session.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::python {

/// A job's arrays as its executor sees them. Only an array on the host, in a job on a GPU, is copied.
class Transfers {
 public:
  Transfers(Context& context, Executor& executor) : context_(&context), executor_(&executor) {}

  /// `std::byte` and `std::uint8_t` take any dtype, and any other type must be the array's.
  template <class T>
  View<const T> input(const Array& array) {
    check<T>(array);
    const View<const std::byte> bytes = input_bytes(array);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / std::int64_t{sizeof(T)}};
  }

  /// The job must write all of it.
  template <class T>
  View<T> output(const Array& array) {
    check<T>(array);
    const View<std::byte> bytes = output_bytes(array);
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / std::int64_t{sizeof(T)}};
  }

  /// Waits for the job, and fills the outputs that are on the host.
  void finish();

 private:
  struct Copy {
    Buffer<std::byte> on_device;
    std::byte* destination = nullptr;
  };

  template <class T>
  static void check(const Array& array) {
    if constexpr (sizeof(T) > 1) {
      array.require<T>();
    }
  }

  bool is_in_place(const Array& array) const;
  View<const std::byte> input_bytes(const Array& array);
  View<std::byte> output_bytes(const Array& array);

  Context* context_;
  Executor* executor_;
  std::vector<Copy> copies_;
};

/// Runs a job on a GPU if the session names one, else on the CPU. However it ends, the device is done with
/// the arrays. For `seconds`, see Session::run.
void run_on_arrays(Session& session, double seconds, const std::function<void(Executor&, Transfers&)>& job);

}  // namespace headrace::python
