#include "core/primitives/sort/gather.hpp"

#include <algorithm>

#include "headrace/kernel/portable.hpp"

namespace headrace::sorting {
namespace {

/// Neighbouring threads move neighbouring units of a value, so that long values are read whole.
template <class Unit>
void gather_units(kernel::ThisExecutor& executor, const std::byte* from, View<const std::int64_t> sources,
                  View<std::byte> to) {
  constexpr std::int64_t between_checks = std::int64_t{1} << 24;
  const auto* const from_units = reinterpret_cast<const Unit*>(from);
  auto* const to_units = reinterpret_cast<Unit*>(to.data());
  const std::int64_t units = to.size() / std::int64_t{sizeof(Unit)};
  const std::int64_t each = units / sources.size();
  for (std::int64_t first = 0; first < units; first += between_checks) {
    executor.cancellation().throw_if_requested();
    kernel::for_each(executor, std::min(between_checks, units - first),
                     [=] HEADRACE_KERNEL(std::int64_t step) {
                       const std::int64_t unit = first + step;
                       to_units[unit] = from_units[(sources[unit / each] * each) + (unit % each)];
                     });
  }
}

}  // namespace

void gather(kernel::ThisExecutor& executor, View<const std::byte> from, View<const std::int64_t> sources,
            View<std::byte> to) {
  const std::size_t alignment = common_alignment(from.data(), to.data(), to.size() / sources.size());
  if (alignment >= 8) {
    gather_units<std::uint64_t>(executor, from.data(), sources, to);
  } else if (alignment == 4) {
    gather_units<std::uint32_t>(executor, from.data(), sources, to);
  } else if (alignment == 2) {
    gather_units<std::uint16_t>(executor, from.data(), sources, to);
  } else {
    gather_units<std::uint8_t>(executor, from.data(), sources, to);
  }
}

}  // namespace headrace::sorting
