#include "terrain/accumulate/network.hpp"
#include "terrain/forest.hpp"
#include "terrain/loops.hpp"

namespace headrace::terrain {

template <class DeviceExecutor, class T>
void ReceiverSteps<DeviceExecutor, T>::find_lower(DeviceExecutor& device, Network<T> network,
                                                  View<std::uint8_t> stuck) {
  for_cells(device, network.surface.lattice, [=] HEADRACE_KERNEL(const Place& place) {
    const T own = network.surface.heights[place.cell];
    unsigned below = 0;
    unsigned with_data = 0;
    HEADRACE_UNROLL_DIRECTIONS
    for (int direction = 0; direction < direction_count; ++direction) {
      const T other = network.surface.beside(place, direction);
      below |= other < own ? 1U << direction : 0;
      with_data |= Surface<T>::has_data(other) ? 1U << direction : 0;
    }
    network.receivers[place.cell] = static_cast<std::uint8_t>(below & with_data);
    stuck[place.cell] = Surface<T>::has_data(own) & (below == 0);
  });
}

template <class DeviceExecutor, class T>
void ReceiverSteps<DeviceExecutor, T>::keep_steepest(DeviceExecutor& device, Network<T> network) {
  for_cells(device, network.surface.lattice, [=] HEADRACE_KERNEL(const Place& place) {
    const double own = network.surface.heights[place.cell];
    const RowMetric metric = network.rows[place.row];
    const unsigned given = network.receivers[place.cell];
    double steepest = -1;
    double kept = 0;  // Of the slopes' type, which lets a CPU take several cells at once.
    HEADRACE_UNROLL_DIRECTIONS
    for (int direction = 0; direction < direction_count; ++direction) {
      const double slope = (own - network.surface.beside(place, direction)) / metric.distance(direction);
      const double bit = static_cast<int>(given & 1U << direction);
      const double offered = bit > 0 ? slope : -1;
      kept = offered > steepest ? bit : kept;
      steepest = offered > steepest ? offered : steepest;
    }
    network.receivers[place.cell] = static_cast<std::uint8_t>(static_cast<int>(kept));
  });
}

template <class DeviceExecutor, class T>
void ReceiverSteps<DeviceExecutor, T>::write_codes(DeviceExecutor& device, Network<T> network,
                                                   DirectionCodes codes, View<std::uint8_t> directions) {
  for_indices(device, directions.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    int code = Surface<T>::has_data(network.surface.heights[cell]) ? 0 : FlowRasters::no_data;
    if (network.receivers[cell] != 0) {
      const int clockwise_from_east = (first_of(network.receivers[cell]) + 7) % direction_count;
      code = codes == DirectionCodes::esri ? 1 << clockwise_from_east
                                           : (direction_count - clockwise_from_east) % direction_count + 1;
    }
    directions[cell] = static_cast<std::uint8_t>(code);
  });
}

template <class DeviceExecutor, class T>
void ReceiverSteps<DeviceExecutor, T>::label_basins(DeviceExecutor& device, Network<T> network,
                                                    View<std::int32_t> basins) {
  Buffer<std::uint8_t> flags(device, basins.size());
  const View<std::uint8_t> outlets = flags.view();
  for_indices(device, basins.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const unsigned receiver = network.receivers[cell];
    outlets[cell] = receiver == 0 && Surface<T>::has_data(network.surface.heights[cell]) ? 1 : 0;
    basins[cell] = receiver == 0
                       ? outside
                       : static_cast<std::int32_t>(cell + network.surface.lattice.offset(first_of(receiver)));
  });
  number_trees(device, outlets, basins);
  for_indices(device, basins.size(),
              [=] HEADRACE_KERNEL(std::int64_t cell) { basins[cell] = ~basins[cell]; });
}

template struct ReceiverSteps<kernel::ThisExecutor, float>;
template struct ReceiverSteps<kernel::ThisExecutor, double>;

}  // namespace headrace::terrain
