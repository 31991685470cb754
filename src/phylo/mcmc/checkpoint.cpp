#include "phylo/mcmc/checkpoint.hpp"

#include "headrace/core/error.hpp"
#include "headrace/io/checkpoint.hpp"

namespace headrace::phylo {
namespace {

constexpr io::CheckpointFormat format{.module = "phylo", .version = 1};

}  // namespace

std::vector<std::uint64_t> digests_of(const Analysis& analysis) {
  return {kernel::digest_of(kernel::to_bytes(analysis.taxa, analysis.outgroup, analysis.parts)),
          kernel::digest_of(kernel::to_bytes(analysis.divisions, analysis.parameters, analysis.topologies,
                                             analysis.trees, analysis.starts)),
          kernel::digest_of(kernel::to_bytes(analysis.sampling, analysis.stones))};
}

std::string encode(const Checkpoint& checkpoint) {
  return io::seal(format, kernel::to_bytes(checkpoint));
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("#NEXUS")) {
    throw InputError(name + ": it is a checkpoint of MrBayes, which only MrBayes can resume");
  }
  Checkpoint checkpoint;
  io::unseal(format, bytes, name, [&](std::string_view body) { kernel::from_bytes(body, checkpoint); });
  return checkpoint;
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  return decode_checkpoint(io::read_checkpoint(path), path.string());
}

}  // namespace headrace::phylo
