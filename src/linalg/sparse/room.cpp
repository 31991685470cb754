#include "linalg/sparse/room.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <memory>
#include <string>

#include "headrace/core/bytes.hpp"
#include "headrace/core/error.hpp"

namespace headrace::linalg {

void require_memory(const CpuExecutor& cpu, double bytes, std::string_view what) {
  const std::int64_t available = cpu.available_memory();
  if (bytes > static_cast<double>(available)) {
    constexpr double countable = 0x1p62;
    const std::string size = bytes < countable ? format_bytes(static_cast<std::int64_t>(bytes))
                                               : fmt::format("{:.2g} bytes", bytes);
    throw MemoryError(
        fmt::format("{} needs {} of memory, and {} is available", what, size, format_bytes(available)));
  }
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace headrace::linalg
