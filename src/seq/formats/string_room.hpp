// Room for long strings. Filling fresh memory costs more in page faults than parsing does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace headrace::seq {

/// A huge page is all there once it is touched, so text that may stay short should begin in small ones.
void reserve_in_huge_pages(std::string& text, std::size_t size, std::size_t in_small_pages = 0);

/// Before `more` letters are added to a sequence that may turn out to be a chromosome.
void make_room(std::string& letters, std::size_t more, std::optional<std::int64_t> file_size);

}  // namespace headrace::seq
