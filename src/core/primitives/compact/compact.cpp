#include "headrace/core/compact.hpp"

#include <fmt/core.h>

#include "core/primitives/checks.hpp"
#include "core/primitives/compact/kernels.hpp"
#include "headrace/core/error.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace {

using namespace primitives;

namespace {

/// Checks what the two kinds share, and runs `keep(device)`.
template <class Keep>
std::int64_t compact_with(Executor& executor, Flags flags, const Argument& kept, const Keep& keep) {
  require_whole_elements("compact", {"flags", flags});
  require_whole_elements("compact", kept);
  require_apart("compact", {"flags", flags}, kept);
  const std::int64_t count = flags.empty() ? 0 : kernel::dispatch(executor, keep);
  if (count > kept.size()) {
    throw InputError(
        fmt::format("compact: {} flags are set, but 'kept' has room for {} elements", count, kept.size()));
  }
  return count;
}

}  // namespace

std::int64_t count_flags(Executor& executor, View<const std::uint8_t> flags) {
  require_whole_elements("count_flags", {"flags", flags});
  return flags.empty() ? 0
                       : kernel::dispatch(executor, [&](auto& device) { return count_set(device, flags); });
}

std::int64_t compact_bytes(Executor& executor, View<const std::byte> values, std::size_t element_bytes,
                           View<const std::uint8_t> flags, View<std::byte> kept) {
  const Argument input("values", values, element_bytes);
  const Argument output("kept", kept, element_bytes);
  require_same_size("compact", input, {"flags", flags});
  require_apart("compact", input, output);
  const Elements elements{.values = values, .kept = kept, .bytes = input.element_bytes};
  return compact_with(executor, flags, output,
                      [&](auto& device) { return keep_elements(device, flags, elements); });
}

std::int64_t compact_indices(Executor& executor, View<const std::uint8_t> flags, View<std::int64_t> kept) {
  return compact_with(executor, flags, {"kept", kept},
                      [&](auto& device) { return keep_indices(device, flags, kept); });
}

Buffer<std::int64_t> compact_indices(Executor& executor, View<const std::uint8_t> flags) {
  Buffer<std::int64_t> kept(executor, count_flags(executor, flags));
  if (kept.size() > 0) {
    compact_indices(executor, flags, kept.view());
  }
  return kept;
}

}  // namespace headrace
