#include "seq/formats/string_room.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

namespace headrace::seq {

void reserve_in_huge_pages(std::string& text, std::size_t size, std::size_t in_small_pages) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  std::string larger;
  larger.reserve(size);
  in_small_pages = std::min(in_small_pages, size);
  void* start = larger.data() + in_small_pages;
  size -= in_small_pages;
  // It is only advice, so a refusal does not matter.
  if (std::align(huge_page, huge_page, start, size) != nullptr) {
    madvise(start, size - size % huge_page, MADV_HUGEPAGE);
  }
  larger = text;
  text.swap(larger);
}

// Doubling would copy a chromosome over and over. Room that is never written to costs only addresses.
void make_room(std::string& letters, std::size_t more, std::optional<std::int64_t> file_size) {
  constexpr std::size_t long_sequence = 1 << 18;
  constexpr std::size_t in_small_pages = 1 << 22;
  constexpr std::size_t growth = 32;
  const std::size_t needed = letters.size() + more;
  if (needed <= letters.capacity() || letters.size() < long_sequence) {
    return;
  }
  const std::size_t ample =
      file_size ? std::min(growth * needed, static_cast<std::size_t>(*file_size)) : 2 * needed;
  if (ample > letters.capacity()) {
    reserve_in_huge_pages(letters, ample, in_small_pages);
  }
}

}  // namespace headrace::seq
