#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace headrace::io {

/// How an output is cut into blocks, and what is written for each. A compressed block is a whole member of
/// its format.
struct BlockFormat {
  std::size_t block_size = 0;
  std::string (*encode)(std::string_view block) = nullptr;  ///< Null for plain output.
  bool ends_with_empty_block = false;
};

/// By the extension.
BlockFormat block_format_of(const std::filesystem::path& path);

}  // namespace headrace::io
