#pragma once

#include "particles/formats/formats.hpp"

namespace headrace::particles {

void warn(const SystemOptions& options, std::string_view message);

/// Throws InputError if an option is given. `others` says what it is for.
void refuse_option(bool is_given, std::string_view name, std::string_view others);

/// Gives the atoms Tersoff's potential or Lennard-Jones's, and the names and masses that they lack.
System with_potential(Configuration configuration, const SystemOptions& options);

}  // namespace headrace::particles
