#pragma once

#include <string>
#include <string_view>

#include "headrace/particles/system.hpp"

namespace headrace::particles {

/// Throws InputError unless the arrays fit together and their values are sound.
void check_atoms(const System& system);
/// The same with the force field.
void check_system(const System& system);

/// Throws InputError unless the value is finite and above 0.
void require_positive(double value, std::string_view name);

/// Such as `atom 17 (CA of ALA 2)`.
std::string describe_atom(const System& system, int atom);

}  // namespace headrace::particles
