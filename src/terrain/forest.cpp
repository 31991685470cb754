#include "terrain/forest.hpp"

#include "headrace/kernel/atomic.hpp"
#include "terrain/loops.hpp"

namespace headrace::terrain {

std::int32_t number_trees(kernel::ThisExecutor& device, View<const std::uint8_t> roots,
                          View<std::int32_t> links) {
  const Buffer<std::int64_t> listed = compact_indices(device, roots);
  const View<const std::int64_t> root_nodes = listed.view();
  for_indices(device, root_nodes.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    links[root_nodes[index]] = ~static_cast<std::int32_t>(index + 1);
  });

  // A link only ever moves toward its root, so whatever a race reads will do. A CPU thread that goes with the
  // links finds them done, and so the passes turn about.
  const int most_jumps = device.on_gpu() ? 8 : 4;
  Buffer<std::int32_t> flag(device, 1);
  std::int32_t* const is_unfinished = flag.data();
  bool backward = false;
  do {
    flag.fill_bytes(0);
    for_indices(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
      std::int32_t& own = links[backward ? links.size() - 1 - index : index];
      std::int32_t link = kernel::atomic_load(own);
      if (link < 0) {
        return;
      }
      for (int jump = 0; jump < most_jumps && link >= 0; ++jump) {
        link = kernel::atomic_load(links[link]);
      }
      kernel::atomic_store(own, link);
      if (link >= 0 && kernel::atomic_load(*is_unfinished) == 0) {
        kernel::atomic_store(*is_unfinished, 1);
      }
    });
    backward = !backward;
  } while (flag.download().front() != 0);
  return static_cast<std::int32_t>(listed.size() + 1);
}

}  // namespace headrace::terrain
