// What all checkpoints share: a line that names the format and its version, a body, and the body's digest.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace headrace::io {

struct CheckpointFormat {
  std::string_view module;
  int version = 1;
};

std::string seal(const CheckpointFormat& format, std::string_view body);

/// Gives `read` the body. Throws InputError, beginning with the name, if the bytes are of another format or a
/// newer version, if they are damaged, or if `read` throws ResourceError.
void unseal(const CheckpointFormat& format, std::string_view bytes, const std::string& name,
            const std::function<void(std::string_view body)>& read);

/// The file's bytes. Throws InputError if it cannot be read.
std::string read_checkpoint(const std::filesystem::path& path);

}  // namespace headrace::io
