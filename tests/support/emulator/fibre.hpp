#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define HEADRACE_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HEADRACE_ADDRESS_SANITIZER
#endif
#endif

#ifdef HEADRACE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace headrace::emulator {

/// A place where execution can be left and taken up again: a new stack, or the caller's own.
///
/// It rests on Boost.Context's bare switch. The library's fiber class unwinds a stack that is dropped, which
/// a deadlocked kernel does not allow, and does not tell AddressSanitizer about its switches.
class Fibre {
 public:
  Fibre() = default;
  Fibre(const Fibre&) = delete;
  Fibre& operator=(const Fibre&) = delete;
  ~Fibre();

  /// Makes the next switch to this fibre call `entry`, which must end with `leave_for`.
  void prepare(void (*entry)());

  /// Suspends this fibre, which must be the running one.
  void switch_to(Fibre& next) {
    void* fake_stack = nullptr;
    announce(&fake_stack, next);
    land(fake_stack, boost::context::detail::jump_fcontext(next.context_, this));
  }

  /// The same, never to return.
  void leave_for(Fibre& next) {
    announce(nullptr, next);
    boost::context::detail::jump_fcontext(next.context_, this);
  }

 private:
  static void start(boost::context::detail::transfer_t transfer);

  static void announce([[maybe_unused]] void** fake_stack, Fibre& next) {
    arriving = &next;
#ifdef HEADRACE_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(fake_stack, next.stack_bottom_, next.stack_size_);
#endif
  }

  /// Records where the fibre that we came from has stopped.
  static void land([[maybe_unused]] void* fake_stack, boost::context::detail::transfer_t transfer) {
    Fibre& previous = *static_cast<Fibre*>(transfer.data);
    previous.context_ = transfer.fctx;
#ifdef HEADRACE_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(fake_stack, &previous.stack_bottom_, &previous.stack_size_);
#endif
  }

  static inline Fibre* arriving = nullptr;

  boost::context::detail::fcontext_t context_ = nullptr;
  void (*entry_)() = nullptr;
  std::byte* own_stack_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_size_ = 0;
};

}  // namespace headrace::emulator
