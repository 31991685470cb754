#pragma once

#include <optional>

#include "io/run_folder.hpp"
#include "particles/dynamics/plan.hpp"
#include "particles/formats/trajectory.hpp"

namespace headrace::particles {

/// The files and the table of a run, which rank 0 keeps.
class Records {
 public:
  Records(const System& system, const Plan& plan, const MdOptions& options, const Executor& executor);

  const io::RunFolder& folder() const { return folder_; }

  /// Returns what `save` was given, if the run resumes.
  std::optional<std::string> begin();
  void save(bool is_finished, std::int64_t steps_done, std::string state);

  void add_row(const std::array<double, 10>& row);
  void add_frame(Frame frame) { trajectory_->add(std::move(frame)); }
  /// Gives the result its table, and writes its files.
  void finish(MdResult& result) const;

 private:
  const Plan* plan_;
  const MdOptions* options_;
  io::RunFolder folder_;
  io::RunIdentity identity_;
  io::Series* thermo_;
  std::optional<Trajectory> trajectory_;
};

}  // namespace headrace::particles
