#include "core/ranks/farewell.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "headrace/core/error.hpp"
#include "headrace/kernel/message.hpp"

namespace headrace {
namespace {

enum class Ending : std::uint8_t { done, cancelled, bad_input, no_memory, no_resources };

Message farewell(Ending ending, std::string_view reason = {}) {
  return kernel::pack(ending, reason);
}

}  // namespace

Message farewell_of(const std::exception_ptr& error) {
  if (!error) {
    return farewell(Ending::done);
  }
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {
    return farewell(Ending::cancelled);
  } catch (const InputError& input) {
    return farewell(Ending::bad_input, input.what());
  } catch (const MemoryError& memory) {
    return farewell(Ending::no_memory, memory.what());
  } catch (const std::bad_alloc&) {
    return farewell(Ending::no_memory, "out of memory");
  } catch (const std::exception& other) {
    return farewell(Ending::no_resources, other.what());
  }
}

std::exception_ptr error_in(const Message& farewell, int rank) {
  Ending ending{};
  std::string reason;
  kernel::unpack(farewell, ending, reason);
  const std::string message = fmt::format("rank {}: {}", rank, reason);
  switch (ending) {
    case Ending::done:
      return nullptr;
    case Ending::cancelled:
      return std::make_exception_ptr(Cancelled());
    case Ending::bad_input:
      return std::make_exception_ptr(InputError(message));
    case Ending::no_memory:
      return std::make_exception_ptr(MemoryError(message));
    case Ending::no_resources:
      break;
  }
  return std::make_exception_ptr(ResourceError(message));
}

}  // namespace headrace
