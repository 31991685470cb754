// Open MPI's mpirun, with all ranks on this host.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace headrace::test {

/// Root may run it, on few cores, without the network and without mpirun's own messages. Open MPI leaks.
inline std::string on_ranks(int ranks, std::string_view line) {
  return fmt::format(
      "env ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet "
      "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n {} {}",
      ranks, line);
}

}  // namespace headrace::test

/// In a ShellTest: skips it without Open MPI, or without the plug-in for it.
#define HEADRACE_NEED_OPEN_MPI()                                                                         \
  do {                                                                                                   \
    if (run("mpirun --version | grep 'Open MPI' && headrace --version | grep libheadrace-mpi").status != \
        0) {                                                                                             \
      GTEST_SKIP() << "there is no mpirun of Open MPI's, or no plug-in";                                 \
    }                                                                                                    \
  } while (false)
