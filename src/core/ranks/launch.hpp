// What the environment says of MPI.
#pragma once

#include "core/ranks/plugin/interface.hpp"

namespace headrace {

/// It stays loaded. Throws ResourceError, saying where it was looked for.
const HeadraceMpi& load_mpi_plugin();

/// After how many seconds of silence a rank counts as lost.
int rank_timeout_seconds();

}  // namespace headrace
