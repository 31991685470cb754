#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace headrace {

/// A size for people to read, such as "512 B" or "1.5 GiB".
std::string format_bytes(std::int64_t bytes);

/// Bytes, from such as `512M`, `1.5GiB` or `8GB`. K, M, G and T count in 1024s however they are spelt, as
/// they do for Slurm and samtools. Throws InputError for anything else.
std::int64_t parse_size(std::string_view text);

}  // namespace headrace
