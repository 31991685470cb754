#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "particles/engine/pass.hpp"
#include "particles/engine/rigging.hpp"

namespace headrace::particles {

std::unique_ptr<Field> make_tersoff(Executor& executor, const System& system, Precision precision);
std::unique_ptr<Field> make_lennard_jones(Executor& executor, const System& system, Precision precision);
/// The terms that the rigging makes constant are left out.
std::unique_ptr<Field> make_amber(Context& context, Executor& executor, const System& system,
                                  Precision precision, const Rigging& rigging, double usual_tolerance);

template <template <class> class Kind, class... Arguments>
std::unique_ptr<Field> make_in(Precision precision, Arguments&... arguments) {
  if (precision == Precision::mixed) {
    return std::make_unique<Kind<float>>(arguments...);
  }
  return std::make_unique<Kind<double>>(arguments...);
}

/// On the device, times a factor, and with so many more of the value 0.
template <class T, class From>
Buffer<T> upload_as(Executor& executor, const std::vector<From>& values, From factor = 1,
                    std::size_t padding = 0) {
  std::vector<T> rounded(values.size() + padding);
  std::ranges::transform(values, rounded.begin(), [&](From value) { return static_cast<T>(factor * value); });
  return {executor, view_of(rounded)};
}

}  // namespace headrace::particles
