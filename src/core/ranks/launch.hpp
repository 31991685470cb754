// What the environment says of MPI.
#pragma once

#include <filesystem>
#include <optional>

#include "core/ranks/plugin/interface.hpp"

namespace headrace {

/// The file that `load_mpi_plugin` would load, if it is there.
std::optional<std::filesystem::path> find_mpi_plugin();

/// It stays loaded. Throws ResourceError, saying where it was looked for.
const HeadraceMpi& load_mpi_plugin();

/// After how many seconds of silence a rank counts as lost.
int rank_timeout_seconds();

}  // namespace headrace
