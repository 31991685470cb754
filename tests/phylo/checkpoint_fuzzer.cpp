// A checkpoint's body. It gets a right digest, or no change to it would reach the reader.
#include <cstddef>
#include <cstdint>
#include <string>

#include "headrace/core/error.hpp"
#include "phylo/mcmc/checkpoint.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace phylo = headrace::phylo;
  std::string bytes(data, data + size);
  bytes += headrace::kernel::to_bytes(headrace::kernel::digest_of(bytes.substr(bytes.find('\n') + 1)));
  try {
    for (const phylo::ChainRecord& chain : phylo::decode_checkpoint(bytes, "fuzz").chains) {
      for (const phylo::Tree& tree : chain.state.trees) {
        if (tree.is_sound()) {
          tree.splits();
        }
      }
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
