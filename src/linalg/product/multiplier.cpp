#include "linalg/product/multiplier.hpp"

#include <algorithm>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/product/balanced.hpp"

namespace headrace::linalg {

template <Real T>
Multiplier<T>::Multiplier(Executor& executor, const Layout& layout, View<const T> values)
    : executor_(&executor),
      layout_(&layout),
      carries_(executor, layout.first_rows.size()),
      parts_(executor, layout.rest.rows > 0 ? 1 : layout.slices.table.size()),
      space_(executor) {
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
    const bool has_rest = layout.rest.rows > 0;
    linalg::multiply(device, with_values(layout.slices, sliced_), x, y, has_rest ? DotsWanted<T>{} : dots);
    if (has_rest) {
      const BalancedView<T> rest{
          layout.rest, rest_, {layout.rest_rows.view()}, layout.first_rows.view(), carries_.data()};
      linalg::multiply(device, rest, x, y);
      if (with != nullptr) {
        take_dots<T>(device, space_, {y, layout.source.rows}, dots);
      }
    }
  });
  return parts_.view();
}

template <Real T>
std::int64_t Multiplier<T>::bytes() const {
  const Layout& layout = *layout_;
  const auto size_of = [](auto... views) { return (bytes_of(views).size() + ...); };
  return size_of(sliced_.view(), layout.slices.table.view(), layout.slices.words.view(), layout.order.view(),
                 layout.rest.offsets, layout.rest.indices, layout.first_rows.view()) +
         (layout.ones ? 0 : layout.rest.entries() * std::int64_t{sizeof(T)});
}

template class Multiplier<float>;
template class Multiplier<double>;

}  // namespace headrace::linalg
