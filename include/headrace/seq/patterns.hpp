// Reading the patterns of `find`. docs/formats.md lists the forms that are accepted.
#pragma once

#include <filesystem>

#include "headrace/core/cancellation.hpp"
#include "headrace/io/input.hpp"
#include "headrace/seq/reader.hpp"

namespace headrace::seq {

/// Reads FASTA or FASTQ as `read_sequences` does. But if no header comes first, each line that is not blank
/// or a comment is a pattern, and is its own name. `-` is standard input.
/// Throws InputError with file, line and cause, and for a file with no patterns.
SequenceFile read_patterns(const std::filesystem::path& path, const Cancellation& cancellation = {});
SequenceFile read_patterns(io::Input input);

}  // namespace headrace::seq
