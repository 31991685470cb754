#pragma once

#include <cstdint>
#include <string>

namespace headrace {

/// A size for people to read, such as "512 B" or "1.5 GiB".
std::string format_bytes(std::int64_t bytes);

}  // namespace headrace
