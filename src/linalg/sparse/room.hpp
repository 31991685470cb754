// Memory for large vectors, which the executor's pool does not see.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "headrace/core/executor.hpp"

namespace headrace::linalg {

/// Throws MemoryError, saying that `what` needs this much, if it is not available. The size is a real so that
/// a product of sizes from a header cannot overflow.
void require_memory(const CpuExecutor& cpu, double bytes, std::string_view what);

/// With small pages, first touching a large array takes longer than filling it.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// For an empty vector.
template <class T>
void reserve_large(std::vector<T>& values, std::int64_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), values.capacity() * sizeof(T));
}

template <class T>
std::vector<T> large_zeros(std::int64_t count) {
  std::vector<T> values;
  reserve_large(values, count);
  values.resize(count);
  return values;
}

/// So that `more` elements can be added. The room at least doubles.
template <class T>
void make_room(const CpuExecutor& cpu, std::vector<T>& values, std::int64_t more, std::string_view what) {
  if (values.size() + more <= values.capacity()) {
    return;
  }
  const std::size_t capacity = std::max<std::size_t>(values.size() + more, 2 * values.capacity());
  require_memory(cpu, static_cast<double>(capacity) * sizeof(T), what);
  std::vector<T> larger;
  reserve_large(larger, capacity);
  larger.assign(values.begin(), values.end());
  values.swap(larger);
}

}  // namespace headrace::linalg
