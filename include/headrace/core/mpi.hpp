// Ranks that were started by mpirun, mpiexec or srun. MPI itself is in a plug-in, which is loaded only then.
#pragma once

#include <memory>
#include <optional>

#include "headrace/core/communicator.hpp"

namespace headrace {

/// What a launcher says of this process.
struct MpiLaunch {
  int rank = 0;
  int size = 1;
};

/// Nothing unless a launcher started this process as one of several, or if HEADRACE_MPI_PLUGIN is `none`.
std::optional<MpiLaunch> find_mpi_launch();

/// Starts MPI, which every rank must do, and only once. Throws ResourceError if the plug-in is missing or is
/// for another MPI than the launcher. `alarm` is requested when another rank fails.
///
/// Destroying the communicator dismisses the others or leaves, and ends MPI together with them.
std::unique_ptr<Communicator> start_mpi(const MpiLaunch& launch, const Cancellation& alarm = {});

}  // namespace headrace
