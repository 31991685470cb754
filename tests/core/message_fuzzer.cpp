#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "headrace/kernel/message.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace kernel = headrace::kernel;
  try {
    headrace::Message message(data, data + size);
    kernel::take_last<std::int32_t>(message);
    kernel::MessageReader reader(message);
    const auto number = reader.take<std::uint8_t>();
    const std::string_view text = reader.take_text();
    const auto values = reader.take<std::vector<std::int64_t>>();
    if (!message.starts_with(kernel::pack(number, text, values))) {
      std::abort();
    }
  } catch (const headrace::ResourceError&) {
    return 0;
  }
  return 0;
}
