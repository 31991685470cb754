#include "frame/gil.hpp"

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <future>
#include <list>
#include <optional>
#include <thread>

namespace headrace::python {
namespace {

namespace nb = nanobind;

/// Guarded by the GIL.
struct Calls {
  std::list<Cancellation> under_way;
  std::optional<std::thread::id> exiting_thread;
};

Calls& calls() {
  static auto* const all = new Calls;  // Daemon threads outlive static objects.
  return *all;
}

void leave_if_exiting() {
  if (calls().exiting_thread && calls().exiting_thread != std::this_thread::get_id()) {
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }
}

/// In a forked child this is the thread that forked, as it is for Python.
bool is_main_thread() {
  return gettid() == getpid();
}

bool is_done_soon(const std::future<void>& done) {
  const nb::gil_scoped_release released;
  return done.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
}

}  // namespace

void without_gil(const Cancellation& cancellation, const std::function<void()>& work) {
  leave_if_exiting();
  std::list<Cancellation>& under_way = calls().under_way;
  const auto entry = under_way.insert(under_way.end(), cancellation);
  std::exception_ptr failure;
  try {
    const nb::gil_scoped_release released;
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  under_way.erase(entry);
  leave_if_exiting();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void interruptibly(const Cancellation& cancellation, const std::function<void()>& work) {
  if (!is_main_thread()) {
    without_gil(cancellation, work);
    return;
  }
  std::future<void> done = std::async(std::launch::async, std::cref(work));
  try {
    while (!is_done_soon(done)) {
      handle_signals();
    }
  } catch (const nb::python_error&) {
    cancellation.request();
    const nb::gil_scoped_release released;
    done.wait();
    throw;
  }
  done.get();
}

void handle_signals() {
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

void end_calls() {
  calls().exiting_thread = std::this_thread::get_id();
  for (const Cancellation& cancellation : calls().under_way) {
    cancellation.request();
  }
  while (!calls().under_way.empty()) {
    handle_signals();
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void forget_calls() {
  calls() = {};
}

}  // namespace headrace::python
