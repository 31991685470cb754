// A command under mpirun. Rank 0 runs it as usual. The others print nothing, assist if the command can share
// its work, and tell rank 0 of any error.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "frame/command.hpp"
#include "headrace/core/communicator.hpp"

namespace headrace::cli {

/// Null unless a launcher started this process as one of several. Another rank's failure requests the
/// cancellation.
std::unique_ptr<Communicator> join_ranks(const Cancellation& cancellation);

/// For rank 0: checks that all ranks were given this command line, and warns if they would be wasted.
void gather_ranks(Communicator& ranks, const CommandEntry& entry, std::string_view command_line,
                  Console& console, const Cancellation& cancellation);

/// For the others: returns when rank 0 has no more use for this rank.
void assist(Communicator& ranks, const CommandEntry& entry, const std::string& command_line,
            const CommonOptions& options, const Cancellation& cancellation);

}  // namespace headrace::cli
