// The files of a simulation: results, series that grow, and the checkpoint.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/io/checkpoint.hpp"
#include "headrace/io/growing_file.hpp"
#include "headrace/io/output.hpp"
#include "headrace/io/run_options.hpp"
#include "headrace/io/table.hpp"

namespace headrace::io {

/// A table that grows during the run, and with it a CSV file if there is a folder.
class Series {
 public:
  Series(std::vector<std::string> names, const std::filesystem::path& path);

  const Table& table() const { return table_; }
  /// For a checkpoint to keep or restore.
  std::vector<double>& values() { return table_.values; }
  void add(std::span<const double> rows);
  /// Makes the file hold the table.
  void rewrite();

 private:
  Table table_;
  std::optional<GrowingFile> file_;
};

/// What tells one run's checkpoint from another's.
struct RunIdentity {
  CheckpointFormat format;
  std::uint64_t digest = 0;  ///< Of all that a resumed run must share with the first.
  const Executor* executor = nullptr;
};

/// Without a folder in its options it writes nothing.
class RunFolder {
 public:
  explicit RunFolder(RunOptions options);

  const RunOptions& options() const { return options_; }
  bool saves() const { return !options_.folder.empty() && options_.checkpoint_seconds > 0; }
  void warn(std::string_view message) const;
  /// Throws InputError if the path is one of the inputs.
  void refuse_input(const std::filesystem::path& path) const;

  /// Its file is locked at once, and keeps what it has until `begin`.
  Series& open_series(const std::string& name, std::vector<std::string> columns);
  std::list<Series>& series() { return series_; }
  /// Writes the series as far as they have come.
  void begin();

  void write(const std::string& name, const std::function<void(Output&)>& fill) const;

  /// The parts of the checkpoint, if the run resumes and is to go on to `end`. Otherwise it makes way: a new
  /// run replaces a finished one, or one of another problem.
  std::vector<std::string> open_checkpoint(const RunIdentity& run, double end) const;
  void save_checkpoint(const RunIdentity& run, bool is_finished, double time,
                       std::vector<std::string> parts) const;

 private:
  RunOptions options_;
  std::list<Series> series_;
};

}  // namespace headrace::io
