#include "frame/interrupts.hpp"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "frame/exit_status.hpp"

namespace headrace::cli {
namespace {

constexpr std::chrono::milliseconds time_to_heed{600};

// A signal that is ignored, as under nohup or in a script's background job, stays ignored.
sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
      sigaddset(&signals, signal);
    }
  }
  return signals;
}

}  // namespace

struct Interrupts::CleanUp {
  std::mutex mutex;
  std::function<void()> action;

  [[noreturn]] void run_and_exit() {
    const std::scoped_lock lock(mutex);
    if (action) {
      action();
    }
    std::_Exit(static_cast<int>(ExitStatus::interrupted));
  }
};

Interrupts::Interrupts() : clean_up_(std::make_shared<CleanUp>()) {
  // These two would kill the process and leave a partial file. Ignored, they become errors from write().
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

  // Later threads inherit the mask, so only the watcher ever sees these signals.
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread watcher([signals, cancellation = cancellation_, clean_up = clean_up_] {
    int signal = 0;
    sigwait(&signals, &signal);
    cancellation.request();
    std::this_thread::sleep_for(time_to_heed);
    clean_up->run_and_exit();
  });
  watcher.detach();
}

void Interrupts::set_clean_up(std::function<void()> clean_up) {
  const std::scoped_lock lock(clean_up_->mutex);
  clean_up_->action = std::move(clean_up);
}

}  // namespace headrace::cli
