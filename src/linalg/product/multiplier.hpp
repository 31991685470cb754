#pragma once

#include <cstdint>

#include "linalg/product/layout.hpp"

namespace headrace::linalg {

/// A layout with values. All its arrays are in the executor's memory.
template <Real T>
class Multiplier {
 public:
  /// The layout must outlive it. So must the values, if the storage is CSR.
  Multiplier(Executor& executor, const Layout& layout, View<const T> values);

  /// y = A x. Given `with`, it returns the parts of y's inner products with that and with itself.
  View<const Dots> multiply(const T* x, T* y, const T* with = nullptr);

  std::int64_t bytes() const;

 private:
  Executor* executor_;
  const Layout* layout_;
  Buffer<T> sliced_;
  Buffer<T> rest_copy_;
  const T* rest_ = nullptr;
  Buffer<T> carries_;
  PanelValues<T> panel_values_;
  Buffer<Dots> parts_;
  SumSpace space_;
};

}  // namespace headrace::linalg
