#include "io/run_folder.hpp"

#include <fmt/core.h>

#include <utility>

#include "headrace/core/features.hpp"
#include "headrace/kernel/fields.hpp"

namespace headrace::io {
namespace {

/// Its members, and the parts that each solver carries, are a file format. To change one, raise the version
/// and go on reading the old.
struct Checkpoint {
  std::uint64_t digest = 0;
  std::string device{};
  bool is_finished = false;
  double time = 0;
  std::vector<std::string> parts{};

  HEADRACE_FIELDS(digest, device, is_finished, time, parts)
};

std::string device_name(const RunIdentity& run) {
  return run.executor->on_gpu() ? "a GPU" : "the CPU with " + features().vector_target;
}

Checkpoint read(const RunIdentity& run, const std::filesystem::path& path) {
  Checkpoint found;
  unseal(run.format, read_checkpoint(path), path.string(),
         [&](std::string_view body) { kernel::from_bytes(body, found); });
  return found;
}

void make_way(const RunIdentity& run, const std::filesystem::path& path) {
  Checkpoint found;
  try {
    found = read(run, path);
  } catch (const InputError&) {
    return;
  }
  if (found.digest == run.digest && !found.is_finished) {
    throw InputError(
        fmt::format("{} holds this run as far as {:.12g}: resume it, or delete that file to start again",
                    path.string(), found.time));
  }
  std::filesystem::remove(path);
}

}  // namespace

Series::Series(std::vector<std::string> names, const std::filesystem::path& path) : table_{std::move(names)} {
  if (!path.empty()) {
    file_.emplace(path);
  }
}

void Series::add(std::span<const double> rows) {
  table_.values.insert(table_.values.end(), rows.begin(), rows.end());
  if (file_ && !rows.empty()) {
    file_->append(csv_rows(rows, table_.names.size()));
  }
}

void Series::rewrite() {
  if (file_) {
    file_->cut(0);
    file_->append(to_csv(table_));
  }
}

RunFolder::RunFolder(RunOptions options) : options_(std::move(options)) {
  const std::filesystem::path& folder = options_.folder;
  if (options_.resume && (folder.empty() || !std::filesystem::exists(folder / "checkpoint"))) {
    throw InputError(folder.empty() ? "resuming needs the folder of the earlier run"
                                    : fmt::format("there is no checkpoint in {} to resume", folder.string()));
  }
  std::error_code failure;
  if (!folder.empty() && (std::filesystem::create_directories(folder, failure), failure)) {
    throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), failure.message()));
  }
}

void RunFolder::warn(std::string_view message) const {
  if (options_.on_warning) {
    options_.on_warning(message);
  }
}

void RunFolder::refuse_input(const std::filesystem::path& path) const {
  for (const std::filesystem::path& input : options_.inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, path, absent)) {
      throw InputError(
          fmt::format("{} is an input, and would be written over; choose another folder", path.string()));
    }
  }
}

Series& RunFolder::open_series(const std::string& name, std::vector<std::string> columns) {
  const std::filesystem::path path = options_.folder.empty() ? "" : options_.folder / name;
  refuse_input(path);
  return series_.emplace_back(std::move(columns), path);
}

void RunFolder::begin() {
  for (Series& each : series_) {
    each.rewrite();
  }
}

void RunFolder::write(const std::string& name, const std::function<void(Output&)>& fill) const {
  if (!options_.folder.empty()) {
    Output output(options_.folder / name, {.inputs = options_.inputs});
    fill(output);
    output.commit();
  }
}

std::vector<std::string> RunFolder::open_checkpoint(const RunIdentity& run, double end) const {
  const std::filesystem::path path = options_.folder / "checkpoint";
  if (!options_.resume) {
    if (!options_.folder.empty()) {
      make_way(run, path);
    }
    return {};
  }
  Checkpoint found = read(run, path);
  if (found.digest != run.digest) {
    throw InputError(
        fmt::format("{} is of a run with other inputs or settings; only the end may change", path.string()));
  }
  if (found.time > end * (1 + 1e-9)) {
    throw InputError(fmt::format("{} has come to {:.12g}, which is past the end, {:.12g}", path.string(),
                                 found.time, end));
  }
  if (found.device != device_name(run)) {
    warn(fmt::format("the run began on {} and goes on on {}, so it differs by rounding from an unbroken one",
                     found.device, device_name(run)));
  }
  return std::move(found.parts);
}

void RunFolder::save_checkpoint(const RunIdentity& run, bool is_finished, double time,
                                std::vector<std::string> parts) const {
  write("checkpoint", [&](Output& output) {
    output.write(seal(run.format, kernel::to_bytes(Checkpoint{run.digest, device_name(run), is_finished, time,
                                                              std::move(parts)})));
  });
}

}  // namespace headrace::io
