// Water crosses a flat toward its ways out and away from higher ground, as in Barnes, Lehman and Mulla, "An
// efficient assignment of drainage direction over flat surfaces" (2014). Two searches, which share their
// rounds, count the steps from both. No height changes.
//
// Stuck cells are never on the raster's edge, and neighbours that are both stuck have one height.
#include "headrace/kernel/atomic.hpp"
#include "terrain/accumulate/front.hpp"
#include "terrain/accumulate/network.hpp"
#include "terrain/summarize.hpp"

namespace headrace::terrain {

/// Both count from 1, and are 0 in a cell that their search has not reached.
struct FlatDistances {
  View<std::int32_t> pairs;

  HEADRACE_HOST_DEVICE std::int32_t& from_exit(std::int64_t cell) const { return pairs[2 * cell]; }
  HEADRACE_HOST_DEVICE std::int32_t& from_bank(std::int64_t cell) const { return pairs[2 * cell + 1]; }
  /// An item of the front is a cell in the first search, and its complement in the second.
  HEADRACE_HOST_DEVICE std::int32_t& of_item(std::int32_t item) const {
    return item >= 0 ? from_exit(item) : from_bank(~item);
  }
  /// It falls with each step toward an exit, whatever the banks do.
  HEADRACE_HOST_DEVICE std::int64_t potential(std::int64_t cell) const {
    return 2 * std::int64_t{from_exit(cell)} - from_bank(cell);
  }
};

namespace {

struct Surroundings {
  unsigned flat;   ///< The neighbours that are stuck too.
  unsigned exits;  ///< Those of the same height that are not.
  bool has_bank;
};

template <class T>
HEADRACE_KERNEL Surroundings look_around(const Surface<T>& surface, View<const std::uint8_t> stuck,
                                         std::int64_t cell) {
  unsigned flat = 0;
  unsigned level = 0;
  bool has_bank = false;
  HEADRACE_UNROLL_DIRECTIONS
  for (int direction = 0; direction < direction_count; ++direction) {
    const std::int64_t neighbour = cell + surface.lattice.offset(direction);
    flat |= unsigned{stuck[neighbour]} << direction;
    level |= surface.heights[neighbour] == surface.heights[cell] ? 1U << direction : 0;
    has_bank |= surface.heights[neighbour] > surface.heights[cell];
  }
  return {flat, level & ~flat, has_bank};
}

/// A straight step is the shorter.
HEADRACE_KERNEL inline unsigned one_of(unsigned directions) {
  constexpr unsigned straight = 0xAA;
  return 1U << first_of((directions & straight) != 0 ? directions & straight : directions);
}

HEADRACE_KERNEL inline unsigned lowest_potentials(const Lattice& lattice, const FlatDistances& steps,
                                                  std::int64_t cell, unsigned flat) {
  std::int64_t lowest = steps.potential(cell);
  unsigned directions = 0;
  for_directions(flat, [&](int direction) {
    const std::int64_t potential = steps.potential(cell + lattice.offset(direction));
    directions = (potential < lowest ? 0 : directions) | (potential <= lowest ? 1U << direction : 0);
    lowest = potential < lowest ? potential : lowest;
  });
  return directions;
}

}  // namespace

template <class DeviceExecutor, class T>
std::optional<std::int64_t> route_flats(DeviceExecutor& device, Network<T> network,
                                        View<const std::uint8_t> stuck, View<std::int32_t> scratch,
                                        const Patience& patience) {
  const Buffer<std::int64_t> list = compact_indices(device, stuck);
  const View<const std::int64_t> cells = list.view();
  const Lattice lattice = network.surface.lattice;
  const FlatDistances steps{scratch};
  Front front(device, 2 * cells.size());

  // During the searches, a stuck cell's receivers are its neighbours on the flat.
  start_front(device, front, cells.size(), [=] HEADRACE_KERNEL(std::int64_t index, Later& later) {
    const auto cell = static_cast<std::int32_t>(cells[index]);
    const Surroundings around = look_around(network.surface, stuck, cell);
    network.receivers[cell] = static_cast<std::uint8_t>(around.flat);
    steps.from_exit(cell) = around.exits != 0 ? 1 : 0;
    steps.from_bank(cell) = around.has_bank ? 1 : 0;
    if (around.exits != 0 && around.flat != 0) {
      later.push_back(cell);
    }
    if (around.has_bank && around.flat != 0) {
      later.push_back(~cell);
    }
  });
  const auto spread = [=] HEADRACE_KERNEL(std::int32_t item, Later& later) {
    const std::int32_t next = kernel::atomic_load(steps.of_item(item)) + 1;
    const auto item_at = [&](int direction) {
      return static_cast<std::int32_t>(item >= 0 ? item + lattice.offset(direction)
                                                 : item - lattice.offset(direction));
    };
    unsigned unreached = 0;
    for_directions(network.receivers[item >= 0 ? item : ~item], [&](int direction) {
      unreached |= kernel::atomic_load(steps.of_item(item_at(direction))) == 0 ? 1U << direction : 0;
    });
    for_directions(unreached, [&](int direction) {
      if (kernel::atomic_exchange(steps.of_item(item_at(direction)), next) == 0) {
        later.push_back(item_at(direction));
      }
    });
  };
  const auto prefetch = [=] HEADRACE_KERNEL([[maybe_unused]] std::int32_t item) {
#ifndef HEADRACE_COMPILING_FOR_GPU
    const std::int64_t cell = item >= 0 ? item : ~item;
    __builtin_prefetch(&network.receivers[cell]);
    for (const std::int64_t near : {cell - lattice.width, cell, cell + lattice.width}) {
      __builtin_prefetch(&steps.from_exit(near - 1));
      __builtin_prefetch(&steps.from_bank(near + 1));
    }
#endif
  };
  if (!advance_front(device, front, patience, 1024, prefetch, spread)) {
    return std::nullopt;
  }

  const auto choose_receiver = [=] HEADRACE_KERNEL(std::int64_t index) {
    const std::int64_t cell = cells[index];
    const std::int32_t distance = steps.from_exit(cell);
    unsigned receiver = 0;
    if (distance > 0) {
      receiver = one_of(distance == 1 ? look_around(network.surface, stuck, cell).exits
                                      : lowest_potentials(lattice, steps, cell, network.receivers[cell]));
    }
    network.receivers[cell] = static_cast<std::uint8_t>(receiver);
    return distance > 0 ? no_number<double> : 0.0;
  };
  return summarize(device, cells.size(), choose_receiver).count;
}

template std::optional<std::int64_t> route_flats(kernel::ThisExecutor&, Network<float>,
                                                 View<const std::uint8_t>, View<std::int32_t>,
                                                 const Patience&);
template std::optional<std::int64_t> route_flats(kernel::ThisExecutor&, Network<double>,
                                                 View<const std::uint8_t>, View<std::int32_t>,
                                                 const Patience&);

}  // namespace headrace::terrain
