// The POSIX calls that input and output share.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "headrace/core/cancellation.hpp"

namespace headrace::io {

/// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  ~Descriptor() {
    if (is_open()) {
      ::close(number_);
    }
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// The longest that a wait goes without looking for a request to stop.
inline constexpr int patience_milliseconds = 50;

/// Waits for POLLIN or POLLOUT, or for a failure that the next read or write will report. A blocking call
/// would not do: a request to stop may come from another thread, with no signal to end the call.
inline void wait_for(short event, const Descriptor& descriptor, const Cancellation& cancellation) {
  pollfd request{.fd = descriptor.number(), .events = event, .revents = 0};
  int ready = 0;
  while (ready == 0 || (ready < 0 && errno == EINTR)) {
    cancellation.throw_if_requested();
    ready = ::poll(&request, 1, patience_milliseconds);
  }
}

inline std::string error_text(int error) {
  return std::generic_category().message(error);
}

}  // namespace headrace::io
