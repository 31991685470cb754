#pragma once

#include <unistd.h>

#include <functional>
#include <memory>
#include <mutex>

#include "frame/cuda_context.hpp"
#include "frame/session.hpp"

namespace headrace::python {

/// A context for objects that outlast a call, as the borrowed one of a session does not.
class Residence {
 public:
  /// With the device, the threads and the memory of that one.
  explicit Residence(const Context& borrowed);

  /// Within a session's job, whose requests to stop it passes on. Calls take turns, and end when the device
  /// has.
  void run(Context& borrowed, const std::function<void(Context&)>& job);

  bool is_inherited() const { return process_ != getpid(); }
  bool may_use_gpu() const { return context_.options().device != Device::cpu(); }

 private:
  pid_t process_ = getpid();
  std::mutex turn_;
  Cancellation caller_;
  Context context_;
};

/// An object and its context. A forked child can neither use nor destroy its parent's.
template <class Object>
class Resident {
 public:
  Resident(std::shared_ptr<Residence> home, Object object)
      : held_(std::make_unique<Held>(Held{std::move(home), std::move(object)})) {}
  Resident(Resident&&) noexcept = default;
  Resident& operator=(Resident&&) = delete;

  ~Resident() {
    if (held_ != nullptr && held_->home->is_inherited()) {
      std::ignore = held_.release();
    } else if (held_ != nullptr && held_->home->may_use_gpu()) {
      const KeptCudaContext kept;
      held_.reset();
    }
  }

  const std::shared_ptr<Residence>& home() const { return held_->home; }
  Object& object() const { return held_->object; }

 private:
  struct Held {
    std::shared_ptr<Residence> home;
    Object object;
  };

  std::unique_ptr<Held> held_;
};

}  // namespace headrace::python
