// The files of a run, which rank 0 writes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "flow/engine/archive.hpp"
#include "flow/engine/team.hpp"
#include "headrace/flow/run.hpp"
#include "io/run_folder.hpp"

namespace headrace::flow {

using io::Series;

class Folder : public io::RunFolder {
 public:
  /// All ranks make one, and only rank 0's options count.
  Folder(const Team& team, const RunOptions& options);

  /// The same on all ranks.
  bool is_wanted() const { return is_wanted_; }

  /// Such as `fields_0003.vti`, for the next snapshot.
  std::string snapshot_name(std::string_view stem, std::string_view extension) const;
  /// Writes the next of the VTK files, and `fields.pvd`, which lists them.
  void add_snapshot(double time, const std::function<void(io::Output&)>& fill);

  void carry(Archive& archive);

 private:
  void write_list() const;

  bool is_wanted_;

  std::vector<double> snapshot_times_;
};

}  // namespace headrace::flow
