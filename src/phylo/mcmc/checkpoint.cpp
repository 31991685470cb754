// A line that names the format and its version, the members in little-endian order, and their digest.
#include "phylo/mcmc/checkpoint.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {
namespace {

constexpr std::string_view title = "headrace phylo checkpoint ";
constexpr int version = 1;

}  // namespace

std::vector<std::uint64_t> digests_of(const Analysis& analysis) {
  return {digest_of(to_bytes(analysis.taxa, analysis.outgroup, analysis.parts)),
          digest_of(to_bytes(analysis.divisions, analysis.parameters, analysis.topologies, analysis.trees,
                             analysis.starts)),
          digest_of(to_bytes(analysis.sampling, analysis.stones))};
}

std::string encode(const Checkpoint& checkpoint) {
  const std::string body = to_bytes(checkpoint);
  return fmt::format("{}{}\n", title, version) + body + to_bytes(digest_of(body));
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name) {
  const auto fail = [&](std::string_view cause) { throw InputError(fmt::format("{}: {}", name, cause)); };
  if (!bytes.starts_with(title)) {
    fail(bytes.starts_with("#NEXUS") ? "it is a checkpoint of MrBayes, which only MrBayes can resume"
                                     : "it is no checkpoint of headrace");
  }
  const std::size_t line_end = bytes.find('\n');
  const int given = io::to_number<int>(bytes.substr(title.size(), line_end - title.size())).value_or(0);
  if (given > version) {
    fail(fmt::format("it has format {}, from a newer headrace; this one reads format {}", given, version));
  }
  constexpr std::string_view damaged = "the checkpoint is damaged or cut off";
  std::uint64_t digest = 0;
  if (given < 1 || line_end == std::string_view::npos || bytes.size() - line_end <= sizeof digest) {
    fail(damaged);
  }
  const std::string_view body = bytes.substr(line_end + 1, bytes.size() - line_end - 1 - sizeof digest);
  from_bytes(bytes.substr(bytes.size() - sizeof digest), digest);
  if (digest != digest_of(body)) {
    fail(damaged);
  }
  Checkpoint checkpoint;
  try {
    from_bytes(body, checkpoint);
  } catch (const ResourceError&) {
    fail(damaged);
  }
  return checkpoint;
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
    throw InputError(fmt::format("cannot read {}", path.string()));
  }
  return decode_checkpoint(bytes.view(), path.string());
}

}  // namespace headrace::phylo
