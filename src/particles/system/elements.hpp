#pragma once

#include <string_view>

namespace headrace::particles {

/// Of the symbol that a name such as `Si(D)` begins with, or 0.
int element_named(std::string_view name);

/// The one whose standard atomic weight is nearest.
int element_weighing(double mass);

/// Of atomic numbers from 1 to 94. Any other is `X`, and has no mass.
std::string_view symbol_of(int element);
double mass_of(int element);

}  // namespace headrace::particles
