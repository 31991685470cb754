// Water is counted in whole drops, of which all that falls makes at most 2^58. So its sums are the same in
// any order, and none is lost. A cell's word holds its drops above the number of inflows that are yet to
// come, and one atomic addition both delivers a share and tells whether it was the last.
#include <bit>
#include <cmath>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/kernel/atomic.hpp"
#include "terrain/accumulate/front.hpp"
#include "terrain/accumulate/network.hpp"
#include "terrain/accumulate/power.hpp"
#include "terrain/checks.hpp"
#include "terrain/summarize.hpp"

namespace headrace::terrain {
namespace {

using kernel::ThisExecutor;

constexpr int inflow_bits = 4;
constexpr std::int64_t inflow_mask = (1 << inflow_bits) - 1;
/// For a cell that has no inflow at all, and so is told from one whose last has come.
constexpr std::int64_t spring = inflow_mask;

#ifdef HEADRACE_COMPILING_FOR_GPU
/// A round lasts as long as its longest walk, and a branch waits for the next.
constexpr int steps_a_walk = 16;
constexpr int branches_kept = 1;
#else
constexpr int steps_a_walk = 1 << 14;
constexpr int branches_kept = 256;
#endif

/// What falls on a cell. Areas are in units of the first row's, so that equal cells are counted exactly.
struct Rain {
  View<const double> weights;
  bool by_area;
  double unit_area;

  HEADRACE_KERNEL double on(std::int64_t cell, const RowMetric& row) const {
    const double weight = weights.empty() ? 1 : weights[cell];
    return (std::isnan(weight) ? 0 : weight) * (by_area ? row.area() / unit_area : 1);
  }
};

template <class T>
double drops_a_unit(ThisExecutor& device, Network<T> network, Rain rain) {
  const Lattice lattice = network.surface.lattice;
  auto total = static_cast<double>(lattice.cells());
  if (!rain.weights.empty() || rain.by_area) {
    const auto amount = [=] HEADRACE_KERNEL(std::int64_t cell) {
      const bool has_data = Surface<T>::has_data(network.surface.heights[cell]);
      return has_data ? std::abs(rain.on(cell, network.rows[lattice.place_of(cell).row])) : 0.0;
    };
    total = summarize(device, lattice.cells(), amount).sum;
  }
  if (!std::isfinite(total)) {
    const auto is_infinite = [=] HEADRACE_KERNEL(std::int64_t cell) {
      return std::isinf(rain.weights[cell]);
    };
    if (const std::int64_t cell = find_first(device, rain.weights.size(), is_infinite); cell >= 0) {
      refuse_infinite(lattice, cell, "weight");
    }
    throw InputError("the sum of the weights is too large for double precision");
  }
  int exponent = 0;
  std::frexp(total, &exponent);
  return std::ldexp(1.0, std::min(58 - exponent, 1000));
}

std::int64_t count_blurred(ThisExecutor& device, View<const double> weights, double drops) {
  const auto one_if_blurred = [=] HEADRACE_KERNEL(std::int64_t cell) {
    return weights[cell] != 0 && std::abs(weights[cell]) * drops < 1e4 ? 1.0 : no_number<double>;
  };
  return summarize(device, weights.size(), one_if_blurred).count;
}

template <class T>
void let_rain(ThisExecutor& device, Network<T> network, Rain rain, double drops, View<std::int64_t> words) {
  const Lattice lattice = network.surface.lattice;
  for_cells(device, lattice, [=] HEADRACE_KERNEL(const Place& place) {
    int inflows = 0;
    HEADRACE_UNROLL_DIRECTIONS
    for (int direction = 0; direction < direction_count; ++direction) {
      inflows +=
          lattice.beside(network.receivers, place, direction, std::uint8_t{0}) >> opposite(direction) & 1;
    }
    std::int64_t word = 0;
    if (Surface<T>::has_data(network.surface.heights[place.cell])) {
      const double exact = rain.on(place.cell, network.rows[place.row]) * drops;
      const auto fallen = static_cast<std::int64_t>(exact + std::copysign(0.5, exact));
      word = (fallen << inflow_bits) + (inflows > 0 ? inflows : spring);
    }
    words[place.cell] = word;
  });
}

/// The steepest receiver gets what rounding leaves.
template <class T>
HEADRACE_KERNEL void share_out(const Network<T>& network, double exponent, std::int64_t cell,
                               unsigned receivers, std::int64_t drops,
                               std::int64_t (&shares)[direction_count]) {
  const RowMetric metric = network.rows[network.surface.lattice.place_of(cell).row];
  double weights[direction_count] = {};
  double greatest = -1;
  unsigned steepest = 0;
  for_directions(receivers, [&](int direction) {
    weights[direction] = network.slope(cell, metric, direction);
    steepest = weights[direction] > greatest ? 1U << direction : steepest;
    greatest = weights[direction] > greatest ? weights[direction] : greatest;
  });
  double total = 1;
  for_directions(receivers & ~steepest, [&](int direction) {
    weights[direction] =
        fraction_to_the(weights[direction] < greatest ? weights[direction] / greatest : 1, exponent);
    total += weights[direction];
  });
  const double portion = static_cast<double>(drops) / total;
  for_directions(receivers & ~steepest, [&](int direction) {
    shares[direction] = static_cast<std::int64_t>(portion * weights[direction]);
    drops -= shares[direction];
  });
  for_directions(steepest, [&](int direction) { shares[direction] = drops; });
}

/// Returns the word as it then is.
HEADRACE_KERNEL inline std::int64_t deliver(std::int64_t& word, std::int64_t drops) {
  const std::int64_t change = (drops << inflow_bits) - 1;
#ifndef HEADRACE_COMPILING_FOR_GPU
  // The last inflow has no rival, and a locked addition is dear.
  if (const std::int64_t before = kernel::atomic_load(word); (before & inflow_mask) == 1) {
    kernel::atomic_store(word, before + change);
    return before + change;
  }
#endif
  return kernel::atomic_add(word, change) + change;
}

template <class T>
struct Walker {
  Network<T> network;
  View<std::int64_t> words;
  double exponent;
  int most_steps;

  /// Returns the receivers that have all their inflows now.
  HEADRACE_KERNEL unsigned pass_on(std::int32_t cell) const {
    const Lattice& lattice = network.surface.lattice;
    const unsigned receivers = network.receivers[cell];
    const std::int64_t drops = kernel::atomic_load(words[cell]) >> inflow_bits;
    if (!has_several(receivers)) {
      const bool completes =
          receivers != 0 &&
          (deliver(words[cell + lattice.offset(first_of(receivers))], drops) & inflow_mask) == 0;
      return completes ? receivers : 0;
    }
    std::int64_t shares[direction_count] = {};
    share_out(network, exponent, cell, receivers, drops, shares);
    // All additions are under way before a GPU waits for the first.
    for_directions(receivers, [&](int direction) {
      shares[direction] = deliver(words[cell + lattice.offset(direction)], shares[direction]);
    });
    unsigned complete = 0;
    for_directions(receivers, [&](int direction) {
      complete |= (shares[direction] & inflow_mask) == 0 ? 1U << direction : 0;
    });
    return complete;
  }

  HEADRACE_KERNEL void walk(std::int32_t first, Later& later) const {
    std::int32_t branches[branches_kept];
    branches[0] = first;
    int count = 1;
    for (int step = 0; step < most_steps && count > 0; ++step) {
      const std::int32_t cell = branches[--count];
      for (unsigned complete = pass_on(cell); complete != 0; complete &= complete - 1) {
        const auto next =
            static_cast<std::int32_t>(cell + network.surface.lattice.offset(first_of(complete)));
        if (count < branches_kept) {
          branches[count++] = next;
        } else {
          later.push_back(next);
        }
      }
    }
    while (count > 0) {
      later.push_back(branches[--count]);
    }
  }
};

template <class T>
bool walk_downstream(ThisExecutor& device, Walker<T> walker, const Patience& patience) {
  Front front(device, walker.words.size());
  start_front(device, front, walker.words.size(), [=] HEADRACE_KERNEL(std::int64_t cell, Later& later) {
    if ((kernel::atomic_load(walker.words[cell]) & inflow_mask) == spring) {
      walker.walk(static_cast<std::int32_t>(cell), later);
    }
  });
  return advance_front(
      device, front, patience, walker.most_steps > 1 ? 1 : 1024, [] HEADRACE_KERNEL(std::int32_t) {},
      [=] HEADRACE_KERNEL(std::int32_t cell, Later& later) { walker.walk(cell, later); });
}

/// The flow-transfer matrix of Ortega and Rueda, "Parallel drainage network computation on CUDA" (2010).
template <class T>
void iterate_matrix(ThisExecutor& device, Network<T> network, double exponent, View<std::int64_t> words) {
  Buffer<std::int64_t> lists(device, 2 * words.size());
  View<std::int64_t> leaving = lists.view().subview(0, words.size());
  View<std::int64_t> arriving = lists.view().subview(words.size(), words.size());
  for_indices(device, words.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    leaving[cell] = words[cell] >> inflow_bits;
    arriving[cell] = 0;
    words[cell] = 0;
  });
  Buffer<std::int32_t> flag(device, 1);
  std::int32_t* const has_moved = flag.data();
  do {
    flag.fill_bytes(0);
    for_indices(device, words.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
      const std::int64_t drops = leaving[cell];
      if (drops == 0) {
        return;
      }
      leaving[cell] = 0;
      words[cell] += drops << inflow_bits;
      std::int64_t shares[direction_count] = {};
      share_out(network, exponent, cell, network.receivers[cell], drops, shares);
      for_directions(network.receivers[cell], [&](int direction) {
        kernel::atomic_add(arriving[cell + network.surface.lattice.offset(direction)], shares[direction]);
      });
      if (kernel::atomic_load(*has_moved) == 0) {
        kernel::atomic_store(*has_moved, 1);
      }
    });
    std::swap(leaving, arriving);
  } while (flag.download().front() != 0);
}

/// Turns the words into doubles where they are.
template <class T>
FlowReport convert(ThisExecutor& device, Network<T> network, const AccumulateOptions& options,
                   double drop_size, View<std::int64_t> words, View<std::uint8_t> streams) {
  const Summary outlets = summarize(device, words.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const bool is_outlet =
        network.receivers[cell] == 0 && Surface<T>::has_data(network.surface.heights[cell]);
    return is_outlet ? static_cast<double>(words[cell] >> inflow_bits) * drop_size : no_number<double>;
  });
  const bool per_width = options.units == FlowUnits::sca;
  // Ten weights of a tenth must make a stream of one, however they were rounded.
  const double slack = options.weights.empty() ? 0 : 1e-9;
  const double threshold = options.stream_threshold - slack * std::abs(options.stream_threshold);
  const Summary all = summarize(device, words.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const bool has_data = Surface<T>::has_data(network.surface.heights[cell]);
    double value = static_cast<double>(words[cell] >> inflow_bits) * drop_size;
    if (per_width) {
      const RowMetric& row = network.rows[network.surface.lattice.place_of(cell).row];
      value /= (row.width + row.height) / 2;
    }
    value = has_data ? value : no_number<double>;
    words[cell] = std::bit_cast<std::int64_t>(value);
    if (!streams.empty()) {
      streams[cell] = has_data ? static_cast<std::uint8_t>(value >= threshold) : FlowRasters::no_data;
    }
    return value;
  });
  return {.cells = all.count,
          .max = all.greatest,
          .sum = all.sum,
          .outlets = outlets.count,
          .outflow = outlets.sum,
          .device = device.device()};
}

}  // namespace

template <class DeviceExecutor, class T>
std::optional<FlowReport> let_flow(DeviceExecutor& device, Network<T> network,
                                   const AccumulateOptions& options, const FlowRasters& rasters,
                                   const Patience& patience) {
  RowMetric first_row{};
  device.download(&first_row, network.rows.data(), sizeof(first_row));
  const bool by_area = options.units != FlowUnits::cells;
  const Rain rain{options.weights, by_area, by_area ? first_row.area() : 1};
  const double drops = drops_a_unit(device, network, rain);
  const View<std::int64_t> words(reinterpret_cast<std::int64_t*>(rasters.accumulation.data()),
                                 rasters.accumulation.size());
  let_rain(device, network, rain, drops, words);

  const int steps = options.algorithm == FlowAlgorithm::indegree ? 1 : steps_a_walk;
  if (options.algorithm == FlowAlgorithm::matrix) {
    iterate_matrix(device, network, options.exponent, words);
  } else if (!walk_downstream<T>(device, {network, words, options.exponent, steps}, patience)) {
    return std::nullopt;
  }
  FlowReport report = convert(device, network, options, rain.unit_area / drops, words, rasters.streams);
  report.blurred_weights = count_blurred(device, options.weights, drops);
  return report;
}

template std::optional<FlowReport> let_flow(ThisExecutor&, Network<float>, const AccumulateOptions&,
                                            const FlowRasters&, const Patience&);
template std::optional<FlowReport> let_flow(ThisExecutor&, Network<double>, const AccumulateOptions&,
                                            const FlowRasters&, const Patience&);

}  // namespace headrace::terrain
