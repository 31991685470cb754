#include "terrain/fill/surface.hpp"

#include "terrain/checks.hpp"
#include "terrain/fill/spill.hpp"
#include "terrain/summarize.hpp"

namespace headrace::terrain {
namespace {

/// The cells without data that are connected to the edge are those that would drain if they were a plain, and
/// all others walls.
template <class T>
void open_outer_gaps(kernel::ThisExecutor& device, Surface<T> surface) {
  Buffer<float> plain_cells(device, surface.heights.size());
  const Surface<float> plain{surface.lattice, plain_cells.view()};
  for_cells(device, surface.lattice, [=] HEADRACE_KERNEL(const Place& place) {
    plain.heights[place.cell] = std::isnan(surface.heights[place.cell]) ? 0 : no_number<float>;
  });
  const Spill<float> spill = find_spill(device, plain);
  const View<const std::int32_t> links = spill.links.view();
  const View<const float> levels = spill.levels.view();
  for_indices(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    if (std::isnan(surface.heights[cell]) && !std::isnan(levels[~links[cell]])) {
      surface.heights[cell] = -infinity<T>;
    }
  });
}

}  // namespace

template <class DeviceExecutor, class T>
std::int64_t SurfaceSteps<DeviceExecutor, T>::load(Context& context, DeviceExecutor& device,
                                                   const Dem<T>& dem, Holes holes, Surface<T> surface) {
  const View<T> heights = surface.heights;
  if (heights.data() != dem.heights.data() && dem.memory == Memory::host) {
    upload_bytes(context, device, bytes_of(heights), bytes_of(dem.heights));
  } else if (heights.data() != dem.heights.data()) {
    device.copy(heights.data(), dem.heights.data(), heights.size() * sizeof(T));
  }

  const Summary given =
      summarize(device, heights.size(), [=] HEADRACE_KERNEL(std::int64_t cell) { return heights[cell]; });
  if (std::isinf(given.least) || std::isinf(given.greatest)) {
    const auto is_infinite = [=] HEADRACE_KERNEL(std::int64_t cell) { return std::isinf(heights[cell]); };
    refuse_infinite(surface.lattice, find_first(device, heights.size(), is_infinite), "height");
  }
  if (given.count < heights.size() && holes == Holes::ignore) {
    open_outer_gaps(device, surface);
  } else if (given.count < heights.size()) {
    for_indices(device, heights.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
      heights[cell] = std::isnan(heights[cell]) ? -infinity<T> : heights[cell];
    });
  }
  return given.count;
}

template <class DeviceExecutor, class T>
void SurfaceSteps<DeviceExecutor, T>::fill(DeviceExecutor& device, Surface<T> surface) {
  const Spill<T> spill = find_spill(device, surface);
  const View<const std::int32_t> links = spill.links.view();
  const View<const T> levels = spill.levels.view();
  for_indices(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const T level = levels[~links[cell]];
    surface.heights[cell] = level > surface.heights[cell] ? level : surface.heights[cell];
  });
}

template <class DeviceExecutor, class T>
FillReport SurfaceSteps<DeviceExecutor, T>::fill_and_measure(DeviceExecutor& device, Surface<T> surface,
                                                             bool has_holes) {
  const Spill<T> spill = find_spill(device, surface);
  const View<const std::int32_t> links = spill.links.view();
  const View<const T> levels = spill.levels.view();
  const Summary raises = summarize(device, links.size(), [=] HEADRACE_KERNEL(std::int64_t cell) {
    const T level = levels[~links[cell]];
    const T height = Surface<T>::has_data(surface.heights[cell]) ? surface.heights[cell] : no_number<T>;
    surface.heights[cell] = level > height ? level : height;
    return level > height ? static_cast<double>(level) - height : no_number<double>;
  });
  const Summary cut_off =
      summarize(device, has_holes ? links.size() : 0, [=] HEADRACE_KERNEL(std::int64_t cell) {
        return std::isnan(levels[~links[cell]]) ? 0.0 : no_number<double>;
      });
  return {.cells_raised = raises.count,
          .total_raise = raises.sum,
          .largest_raise = raises.count > 0 ? raises.greatest : 0,
          .cells_cut_off = cut_off.count,
          .device = device.device()};
}

template struct SurfaceSteps<kernel::ThisExecutor, float>;
template struct SurfaceSteps<kernel::ThisExecutor, double>;

}  // namespace headrace::terrain
