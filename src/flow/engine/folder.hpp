// The files of a run, which rank 0 writes.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flow/engine/archive.hpp"
#include "flow/engine/team.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/growing_file.hpp"
#include "headrace/io/output.hpp"

namespace headrace::flow {

/// A table that grows during the run, and with it a CSV file if there is a folder.
class Series {
 public:
  Series(std::vector<std::string> names, const std::filesystem::path& path);

  const Table& table() const { return table_; }
  void add(std::span<const double> rows);

 private:
  friend class Folder;

  Table table_;
  std::optional<io::GrowingFile> file_;
};

class Folder {
 public:
  /// All ranks make one, and only rank 0's options count.
  Folder(const Team& team, const RunOptions& options);

  /// The same on all ranks.
  bool is_wanted() const { return is_wanted_; }
  const RunOptions& options() const { return *options_; }
  void warn(std::string_view message) const;

  /// Its file is locked at once, and keeps what it has until `begin`.
  Series& open_series(const std::string& name, std::vector<std::string> columns);
  /// Writes the series as far as they have come.
  void begin();

  /// Calls `fill` if this rank writes files.
  void write(const std::string& name, const std::function<void(io::Output&)>& fill) const;
  /// Such as `fields_0003.vti`, for the next snapshot.
  std::string snapshot_name(std::string_view stem, std::string_view extension) const;
  /// Writes the next of the VTK files, and `fields.pvd`, which lists them.
  void add_snapshot(double time, const std::function<void(io::Output&)>& fill);

  void carry(Archive& archive);

 private:
  void write_list() const;

  const RunOptions* options_;
  bool leads_;
  bool is_wanted_;
  std::list<Series> series_;
  std::vector<double> snapshot_times_;
};

}  // namespace headrace::flow
