#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace headrace::seq::match::exact {

/// Large tables are read at random, so that most of their cost would be in the TLB.
template <class T>
void reserve_in_huge_pages(std::vector<T>& table, std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  table.reserve(size);
  void* start = table.data();
  std::size_t bytes = size * sizeof(T);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page,
            MADV_HUGEPAGE);  // Only advice, so a refusal does not matter.
  }
}

template <class T>
std::vector<T> table_of(std::size_t size, T value = {}) {
  std::vector<T> table;
  reserve_in_huge_pages(table, size);
  table.resize(size, value);
  return table;
}

}  // namespace headrace::seq::match::exact
