// What this build of headrace can do. What the machine has is in devices.hpp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace headrace {

struct Features {
  std::string version;               ///< As MAJOR.MINOR.PATCH.
  std::vector<std::string> modules;  ///< Such as `seq`. The core and io are always there, and are not listed.

  std::optional<std::string> cuda_version;  ///< Of the toolkit, such as "13.0". Nothing if built without.
  std::vector<int> code_architectures;      ///< Those with machine code, such as 90 for sm_90.
  std::vector<int> ptx_architectures;       ///< Those with PTX, which the driver compiles for newer GPUs.

  std::vector<std::string> vector_targets;  ///< The CPU's instruction sets that have code, the best first.
  std::string vector_target;                ///< The one that is used on this machine.

  std::optional<std::filesystem::path> mpi_plugin;  ///< What would be loaded under mpirun, if it is there.
};

/// It starts neither CUDA nor MPI.
Features features();

}  // namespace headrace
