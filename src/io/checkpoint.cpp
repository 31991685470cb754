#include "headrace/io/checkpoint.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"
#include "headrace/kernel/fields.hpp"

namespace headrace::io {
namespace {

std::string title_of(const CheckpointFormat& format) {
  return fmt::format("headrace {} checkpoint ", format.module);
}

}  // namespace

std::string seal(const CheckpointFormat& format, std::string_view body) {
  std::string bytes = fmt::format("{}{}\n", title_of(format), format.version);
  bytes.reserve(bytes.size() + body.size() + sizeof(std::uint64_t));
  bytes += body;
  kernel::put(bytes, kernel::digest_of(body));
  return bytes;
}

void unseal(const CheckpointFormat& format, std::string_view bytes, const std::string& name,
            const std::function<void(std::string_view body)>& read) {
  const auto fail = [&](std::string_view cause) { throw InputError(fmt::format("{}: {}", name, cause)); };
  const std::string title = title_of(format);
  if (!bytes.starts_with(title)) {
    fail(fmt::format("it is no checkpoint of headrace {}", format.module));
  }
  const std::size_t line_end = bytes.find('\n');
  const int given = to_number<int>(bytes.substr(title.size(), line_end - title.size())).value_or(0);
  if (given > format.version) {
    fail(fmt::format("it has format {}, from a newer headrace; this one reads format {}", given,
                     format.version));
  }
  constexpr std::string_view damaged = "the checkpoint is damaged or cut off";
  std::uint64_t digest = 0;
  if (given < 1 || line_end == std::string_view::npos || bytes.size() - line_end <= sizeof digest) {
    fail(damaged);
  }
  const std::string_view body = bytes.substr(line_end + 1, bytes.size() - line_end - 1 - sizeof digest);
  kernel::from_bytes(bytes.substr(bytes.size() - sizeof digest), digest);
  if (digest != kernel::digest_of(body)) {
    fail(damaged);
  }
  try {
    read(body);
  } catch (const ResourceError&) {
    fail(damaged);
  }
}

std::string read_checkpoint(const std::filesystem::path& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
    throw InputError(fmt::format("cannot read {}", path.string()));
  }
  return std::move(bytes).str();
}

}  // namespace headrace::io
