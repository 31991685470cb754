// A rank's last message to rank 0: its error, if it had one.
#pragma once

#include <exception>

#include "headrace/core/communicator.hpp"

namespace headrace {

Message farewell_of(const std::exception_ptr& error);

/// An error of the same kind, which names the rank. Null if there was none.
std::exception_ptr error_in(const Message& farewell, int rank);

}  // namespace headrace
