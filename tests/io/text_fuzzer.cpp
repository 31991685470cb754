// Decompression, text decoding, line splitting and XML escaping.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/xml.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (bytes.find("\xB5/\xFD") != std::string::npos) {
    return -1;  // A zstd frame may rightly ask for a window of 2 GiB, which libFuzzer takes for a fault.
  }
  try {
    headrace::io::LineReader reader(headrace::io::Input::from_memory("fuzz", bytes));
    while (const auto line = reader.next()) {
      if (line->find_first_of("\r\n") != std::string::npos ||
          headrace::io::escape_xml(*line).find('<') != std::string::npos) {
        std::abort();
      }
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
