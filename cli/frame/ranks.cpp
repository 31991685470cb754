#include "frame/ranks.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "headrace/core/mpi.hpp"

namespace headrace::cli {
namespace {

constexpr int command_channel = 0;

/// Rank 0 has probably met the same error. This gives it time to say so, and the launcher to end this rank.
constexpr std::chrono::seconds time_for_rank_0(3);

/// Open MPI binds each of two ranks to one core unless it is told otherwise.
bool bound_by_default() {
  // NOLINTBEGIN(concurrency-mt-unsafe): MPI has started, and nothing else sets any
  return std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr &&
         std::getenv("OMPI_MCA_hwloc_base_binding_policy") == nullptr;
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

std::unique_ptr<Communicator> join_ranks(const Cancellation& cancellation) {
  const std::optional<MpiLaunch> launch = find_mpi_launch();
  try {
    return launch ? start_mpi(*launch, cancellation) : nullptr;
  } catch (const Error&) {
    if (launch->rank != 0) {
      std::this_thread::sleep_for(time_for_rank_0);
    }
    throw;
  }
}

void gather_ranks(Communicator& ranks, const CommandEntry& entry, std::string_view command_line,
                  Console& console, const Cancellation& cancellation) {
  const RankPlace& place = ranks.place();
  for (int rank = 1; rank < place.size; ++rank) {
    const Message theirs = ranks.receive(rank, command_channel, cancellation);
    if (theirs != command_line) {
      throw InputError(
          fmt::format("rank {} was given another command than rank 0, '{}'; to run each on its own, set "
                      "HEADRACE_MPI_PLUGIN=none",
                      rank, theirs));
    }
  }
  const auto host_threads = static_cast<int>(std::thread::hardware_concurrency());
  if (entry.assist == nullptr) {
    console.warn(fmt::format("{} does not share its work between ranks, so rank 0 does it all", entry.name));
  } else if (bound_by_default() && 2 * place.host_threads <= host_threads) {
    console.warn(
        fmt::format("mpirun has bound the ranks to {} of this host's {} threads: give it --bind-to none",
                    place.host_threads, host_threads));
  }
}

void assist(Communicator& ranks, const CommandEntry& entry, const std::string& command_line,
            const CommonOptions& options, const Cancellation& cancellation) {
  ranks.send(0, command_channel, command_line);
  if (entry.assist == nullptr) {
    return;
  }
  Context context(context_options(options, cancellation, &ranks));
  if (options.device.needs_gpu()) {
    // It starts while rank 0 reads, and a missing GPU is an error however small the job.
    context.gpu();
  }
  entry.assist(context);
}

}  // namespace headrace::cli
