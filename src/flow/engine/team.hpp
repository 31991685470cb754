#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/ranks/team.hpp"

namespace headrace::flow {

/// The first of a brief's bytes.
enum class Job : std::uint8_t { stencil_single, stencil_double, lbm, incompressible, shallow };

/// The ranks that share a domain.
class Team : public RankTeam {
 public:
  /// It has as many of the ranks as get `least_planes` each. `ranks` may be null.
  Team(Context& context, Communicator* ranks, int planes, int least_planes);

  /// The first plane of a rank, or for `size()` the number of planes.
  int start(int rank) const { return starts_[rank]; }
  /// Replaces the equal shares.
  void set_starts(std::vector<int> starts) { starts_ = std::move(starts); }

 private:
  std::vector<int> starts_;
};

/// On the others: calls `work` for each job.
void await_jobs(Context& context, const std::function<void(Job, kernel::MessageReader&)>& work);

/// Runs two ranks as threads of this process, the first on the caller's.
void run_in_pair(const std::function<void(Communicator&)>& work);

}  // namespace headrace::flow
