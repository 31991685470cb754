// Work that runs while other threads have the interpreter. Each function is called with the GIL.
#pragma once

#include <functional>

#include "headrace/core/cancellation.hpp"

namespace headrace::python {

/// The work may touch no Python object. If the interpreter exits meanwhile, it is cancelled, and SystemExit
/// ends its thread quietly.
void without_gil(const Cancellation& cancellation, const std::function<void()>& work);

/// The same for work that may be long. Only the main thread can run Python's signal handlers, so there the
/// work gets a thread of its own. It is cancelled if a handler raises, as that of Ctrl-C does.
void interruptibly(const Cancellation& cancellation, const std::function<void()>& work);

/// For long loops that hold the GIL.
void handle_signals();

/// Stops the calls of daemon threads, and waits for them. Later they would find the interpreter gone, and
/// CUDA too.
void end_calls();

/// In a forked child, which has none of the threads that were in a call.
void forget_calls();

}  // namespace headrace::python
