#pragma once

#include <cstdint>

namespace headrace {

/// In bytes.
struct SpareMemory {
  std::int64_t host = 0;  ///< Pinned or not.
  std::int64_t gpu = 0;
};

/// What all the contexts of this process keep for later jobs, and `Context::release_spare_memory` would give
/// back. It is cheap, and safe from any thread.
SpareMemory spare_memory();

}  // namespace headrace
