#include "linalg/product/multiplier.hpp"

#include <algorithm>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/product/balanced.hpp"

namespace headrace::linalg {
namespace {

/// Then that kernel can take the inner products too.
bool is_one_kernel(const Layout& layout) {
  return layout.rest.rows == 0 && layout.panels == nullptr;
}

}  // namespace

template <Real T>
Multiplier<T>::Multiplier(Executor& executor, const Layout& layout, View<const T> values)
    : executor_(&executor),
      layout_(&layout),
      carries_(executor, layout.first_rows.size()),
      parts_(executor, is_one_kernel(layout) ? layout.slices.table.size() : 1),
      space_(executor) {
  [[maybe_unused]] Buffer<T> cold_values;
#ifdef HEADRACE_WITH_CUDA
  if (layout.panels != nullptr) {
    panel_values_ = fill_panels(dynamic_cast<GpuExecutor&>(executor), *layout.panels, values, cold_values);
    values = cold_values.view();
  }
#endif
  if (layout.ones) {
    return;
  }
  kernel::dispatch(executor, [&](auto& device) {
    if (layout.block() > 1) {
      const Buffer<T> blocked =
          placed<T>(device, {layout.source, values}, {.block = layout.block()}, layout.blocks.view());
      sliced_ = sliced_values<T>(device, layout.slices, blocked.view());
    } else {
      sliced_ = sliced_values<T>(device, layout.slices, values);
    }
    if (layout.rest_rows.size() > 0) {
      rest_copy_ = rest_values<T>(device, layout, values);
    }
  });
  rest_ = layout.storage == Storage::csr ? values.data() : rest_copy_.data();
}

template <Real T>
View<const Dots> Multiplier<T>::multiply(const T* x, T* y, const T* with) {
  const Layout& layout = *layout_;
  const DotsWanted<T> dots{with, parts_.data()};
  kernel::dispatch(*executor_, [&](auto& device) {
    linalg::multiply(device, with_values(layout.slices, sliced_), x, y,
                     is_one_kernel(layout) ? dots : DotsWanted<T>{});
    if (layout.rest.rows > 0) {
      const BalancedView<T> rest{
          layout.rest, rest_, {layout.rest_rows.view()}, layout.first_rows.view(), carries_.data()};
      linalg::multiply(device, rest, x, y);
    }
    if constexpr (std::is_same_v<decltype(device), GpuExecutor&>) {
      if (layout.panels != nullptr) {
        add_panels(device, *layout.panels, panel_values_, x, y);
      }
    }
    if (with != nullptr && !is_one_kernel(layout)) {
      take_dots<T>(device, space_, {y, layout.source.rows}, dots);
    }
  });
  return parts_.view();
}

template <Real T>
std::int64_t Multiplier<T>::bytes() const {
  const Layout& layout = *layout_;
  const auto size_of = [](auto... views) { return (bytes_of(views).size() + ...); };
  const Panels* const panels = layout.panels.get();
  return (panels == nullptr ? 0
                            : size_of(panel_values_.sliced.view(), panels->slices.words.view(),
                                      panels->links.indices.view())) +
         size_of(sliced_.view(), layout.slices.table.view(), layout.slices.words.view(), layout.order.view(),
                 layout.rest.offsets, layout.rest.indices, layout.first_rows.view()) +
         (layout.ones ? 0 : layout.rest.entries() * std::int64_t{sizeof(T)});
}

template class Multiplier<float>;
template class Multiplier<double>;

}  // namespace headrace::linalg
