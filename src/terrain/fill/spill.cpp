#include "terrain/fill/spill.hpp"

#include <limits>
#include <utility>

#include "headrace/core/reduce.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/kernel/atomic.hpp"
#include "terrain/forest.hpp"
#include "terrain/loops.hpp"

namespace headrace::terrain {
namespace {

using kernel::ThisExecutor;

/// A way between two basins, or groups of them.
template <class T>
struct Pass {
  std::int32_t one;
  std::int32_t other;
  T height;
};

/// Of two cells of one height, the earlier counts as lower.
template <class T>
void point_downhill(ThisExecutor& device, Surface<T> surface, View<std::uint8_t> lower,
                    View<std::int32_t> links, View<std::uint8_t> pits) {
  for_cells(device, surface.lattice, [=] HEADRACE_KERNEL(const Place& place) {
    const T own = surface.heights[place.cell];
    T lowest = own;
    unsigned directions = 0;
    std::int32_t step = 0;
    HEADRACE_UNROLL_DIRECTIONS
    for (int direction = 0; direction < direction_count; ++direction) {
      const T other = surface.beside(place, direction);
      const bool is_earlier = direction == 0 || direction > 4;
      directions |= (is_earlier ? other <= own : other < own) ? 1U << direction : 0;
      const bool is_lowest = is_earlier ? other <= lowest : other < lowest;
      step = is_lowest ? static_cast<std::int32_t>(surface.lattice.offset(direction)) : step;
      lowest = is_lowest ? other : lowest;
    }
    const bool stays = Surface<T>::has_data(lowest);
    lower[place.cell] = static_cast<std::uint8_t>(Surface<T>::has_data(own) ? directions : 0);
    links[place.cell] = stays ? static_cast<std::int32_t>(place.cell) + step : outside;
    pits[place.cell] = stays & (directions == 0);
  });
}

/// One direction for each group of lower neighbours that touch each other, or none if they make a ring. Such
/// a group is joined already below the cell, so only a cell with several, a saddle, can join anything.
HEADRACE_KERNEL inline unsigned valleys_among(unsigned lower) {
  constexpr unsigned diagonals = 0x55;
  const unsigned joined = lower | ((lower << 1 | lower >> 7) & lower >> 1 & diagonals);
  return joined & ~(joined << 1 | joined >> 7);
}

template <class T>
Buffer<Pass<T>> list_passes(ThisExecutor& device, Surface<T> surface, View<const std::uint8_t> lower,
                            View<const std::int32_t> links, View<std::uint8_t> flags) {
  for_cells(device, surface.lattice, [=] HEADRACE_KERNEL(const Place& place) {
    flags[place.cell] = has_several(valleys_among(lower[place.cell])) ? 1 : 0;
  });
  const Buffer<std::int64_t> saddle_list = compact_indices(device, flags);
  const View<const std::int64_t> saddles = saddle_list.view();
  Buffer<std::uint32_t> place_list(device, saddles.size());
  const View<std::uint32_t> places = place_list.view();
  for_indices(device, saddles.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    std::uint32_t valleys = 0;
    for_directions(valleys_among(lower[saddles[index]]), [&](int) { ++valleys; });
    places[index] = valleys - 1;
  });
  Buffer<Pass<T>> pass_list(device, narrow<std::uint32_t>(reduce(device, places), "the number of saddles"));
  scan(device, places, places, {.exclusive = true});

  const View<Pass<T>> passes = pass_list.view();
  for_indices(device, saddles.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    const Place place = surface.lattice.place_of(saddles[index]);
    const unsigned valleys = valleys_among(lower[place.cell]);
    const std::int32_t first = ~surface.lattice.beside(links, place, first_of(valleys), outside);
    // Adding zero makes the two zeros one.
    const T height = surface.heights[place.cell] + T{0};
    std::int64_t next = places[index];
    for_directions(valleys & (valleys - 1), [&](int direction) {
      passes[next++] = {first, ~surface.lattice.beside(links, place, direction, outside), height};
    });
  });
  return pass_list;
}

template <class T>
Buffer<Pass<T>> without_loops(ThisExecutor& device, Buffer<Pass<T>> given) {
  Buffer<std::uint8_t> flag_list(device, given.size());
  const View<std::uint8_t> flags = flag_list.view();
  const View<const Pass<T>> passes = given.view();
  for_indices(device, passes.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    flags[index] = passes[index].one != passes[index].other ? 1 : 0;
  });
  Buffer<Pass<T>> kept(device, count_flags(device, flags));
  if (kept.size() > 0) {
    compact(device, passes, flags, kept.view());
  }
  return kept;
}

/// Gives each basin but the outside the height of its lowest pass, and a link to the basin beyond. Taking the
/// least of those leaves no cycle but of two, whose first becomes a root.
template <class T>
void follow_lowest_passes(ThisExecutor& device, View<const Pass<T>> passes, View<T> lowest,
                          View<std::int32_t> links, View<std::uint8_t> roots) {
  constexpr std::int32_t none = std::numeric_limits<std::int32_t>::max();
  Buffer<std::int32_t> beyond_list(device, links.size());
  const View<std::int32_t> beyond = beyond_list.view();
  for_indices(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t basin) {
    lowest[basin] = basin == 0 ? -infinity<T> : infinity<T>;
    beyond[basin] = none;
  });
  for_indices(device, passes.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    kernel::atomic_min(lowest[passes[index].one], passes[index].height);
    kernel::atomic_min(lowest[passes[index].other], passes[index].height);
  });
  for_indices(device, passes.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    const Pass<T> pass = passes[index];
    if (pass.height == lowest[pass.one]) {
      kernel::atomic_min(beyond[pass.one], pass.other);
    }
    if (pass.height == lowest[pass.other]) {
      kernel::atomic_min(beyond[pass.other], pass.one);
    }
  });
  for_indices(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t basin) {
    const std::int32_t next = beyond[basin];
    roots[basin] = basin > 0 && (next == none || (next > basin && beyond[next] == basin)) ? 1 : 0;
    links[basin] = basin > 0 ? next : outside;
  });
}

/// Along the links the passes only get lower. So a basin spills at its own lowest pass, or with its tree.
template <class T>
Buffer<T> find_levels(ThisExecutor& device, std::int32_t basins, Buffer<Pass<T>> pass_list) {
  pass_list = without_loops(device, std::move(pass_list));
  const View<Pass<T>> passes = pass_list.view();
  Buffer<T> level_list(device, basins);
  const View<T> levels = level_list.view();
  if (passes.empty()) {
    for_indices(device, basins, [=] HEADRACE_KERNEL(std::int64_t basin) {
      levels[basin] = basin == 0 ? -infinity<T> : no_number<T>;
    });
    return level_list;
  }

  Buffer<std::int32_t> link_list(device, basins);
  Buffer<std::uint8_t> roots(device, basins);
  const View<std::int32_t> links = link_list.view();
  follow_lowest_passes<T>(device, passes, levels, links, roots.view());
  const std::int32_t trees = number_trees(device, roots.view(), links);
  for_indices(device, passes.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    passes[index].one = ~links[passes[index].one];
    passes[index].other = ~links[passes[index].other];
  });

  const Buffer<T> tree_level_list = find_levels(device, trees, std::move(pass_list));
  const View<const T> tree_levels = tree_level_list.view();
  for_indices(device, basins, [=] HEADRACE_KERNEL(std::int64_t basin) {
    const T shared = tree_levels[~links[basin]];
    levels[basin] = shared <= levels[basin] ? levels[basin] : shared;
  });
  return level_list;
}

}  // namespace

template <class DeviceExecutor, class T>
Spill<T> find_spill(DeviceExecutor& device, const Surface<T>& surface) {
  Buffer<std::int32_t> links(device, surface.lattice.cells());
  Buffer<std::uint8_t> lower(device, links.size());
  Buffer<std::uint8_t> flags(device, links.size());
  point_downhill(device, surface, lower.view(), links.view(), flags.view());
  const std::int32_t basins = number_trees(device, flags.view(), links.view());
  Buffer<T> levels =
      find_levels(device, basins, list_passes(device, surface, lower.view(), links.view(), flags.view()));
  return {std::move(links), std::move(levels)};
}

template Spill<float> find_spill(ThisExecutor&, const Surface<float>&);
template Spill<double> find_spill(ThisExecutor&, const Surface<double>&);

}  // namespace headrace::terrain
