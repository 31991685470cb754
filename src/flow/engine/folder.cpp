#include "flow/engine/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace headrace::flow {
namespace {

std::string rows_as_text(std::span<const double> values, std::size_t columns) {
  std::string text;
  for (std::size_t place = 0; place < values.size(); ++place) {
    // Adding a zero takes the sign off a zero.
    fmt::format_to(std::back_inserter(text), "{:.12g}{}", values[place] + 0.0,
                   (place + 1) % columns == 0 ? '\n' : ',');
  }
  return text;
}

std::string csv_field(const std::string& name) {
  if (name.find_first_of(",\"\r\n") == std::string::npos) {
    return name;
  }
  std::string field = "\"";
  for (const char character : name) {
    field.append(character == '"' ? 2 : 1, character);
  }
  return field + '"';
}

std::string numbered(std::string_view stem, std::size_t number, std::string_view extension) {
  return fmt::format("{}_{:04}{}", stem, number, extension);
}

}  // namespace

std::vector<double> Table::column(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(fmt::format("the table has no column '{}'", name));
  }
  std::vector<double> taken;
  for (std::size_t place = found - names.begin(); place < values.size(); place += names.size()) {
    taken.push_back(values[place]);
  }
  return taken;
}

std::string to_csv(const Table& table) {
  std::string text;
  for (const std::string& name : table.names) {
    text += csv_field(name) + (&name == &table.names.back() ? '\n' : ',');
  }
  return text + rows_as_text(table.values, table.names.size());
}

Series::Series(std::vector<std::string> names, const std::filesystem::path& path) : table_{std::move(names)} {
  if (!path.empty()) {
    file_.emplace(path);
  }
}

void Series::add(std::span<const double> rows) {
  table_.values.insert(table_.values.end(), rows.begin(), rows.end());
  if (file_ && !rows.empty()) {
    file_->append(rows_as_text(rows, table_.names.size()));
  }
}

Folder::Folder(const Team& team, const RunOptions& options)
    : options_(&options), leads_(team.leads()), is_wanted_(!options.folder.empty()) {
  if (leads_ && options.resume && !std::filesystem::exists(options.folder / "checkpoint")) {
    throw InputError(is_wanted_
                         ? fmt::format("there is no checkpoint in {} to resume", options.folder.string())
                         : "resuming needs the folder of the earlier run");
  }
  std::error_code failure;
  if (leads_ && is_wanted_ && (std::filesystem::create_directories(options.folder, failure), failure)) {
    throw InputError(
        fmt::format("cannot make the folder {}: {}", options.folder.string(), failure.message()));
  }
  team.share(is_wanted_);
}

void Folder::warn(std::string_view message) const {
  if (leads_ && options_->on_warning) {
    options_->on_warning(message);
  }
}

Series& Folder::open_series(const std::string& name, std::vector<std::string> columns) {
  const std::filesystem::path path = leads_ && is_wanted_ ? options_->folder / name : "";
  for (const std::filesystem::path& input : options_->inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, path, absent)) {
      throw InputError(
          fmt::format("{} is an input, and would be written over; choose another folder", path.string()));
    }
  }
  return series_.emplace_back(std::move(columns), path);
}

void Folder::begin() {
  for (Series& series : series_) {
    if (series.file_) {
      series.file_->cut(0);
      series.file_->append(to_csv(series.table_));
    }
  }
}

void Folder::write(const std::string& name, const std::function<void(io::Output&)>& fill) const {
  if (leads_ && is_wanted_) {
    io::Output output(options_->folder / name, {.inputs = options_->inputs});
    fill(output);
    output.commit();
  }
}

std::string Folder::snapshot_name(std::string_view stem, std::string_view extension) const {
  return numbered(stem, snapshot_times_.size(), extension);
}

void Folder::add_snapshot(double time, const std::function<void(io::Output&)>& fill) {
  write(snapshot_name("fields", ".vti"), fill);
  snapshot_times_.push_back(time);
  write_list();
}

void Folder::write_list() const {
  write("fields.pvd", [&](io::Output& output) {
    output.write("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
    for (std::size_t number = 0; number < snapshot_times_.size(); ++number) {
      output.write(fmt::format("<DataSet timestep=\"{:.12g}\" file=\"{}\"/>\n", snapshot_times_[number],
                               numbered("fields", number, ".vti")));
    }
    output.write("</Collection>\n</VTKFile>\n");
  });
}

void Folder::carry(Archive& archive) {
  archive.carry(snapshot_times_);
  for (Series& series : series_) {
    archive.carry(series.table_.values);
  }
}

}  // namespace headrace::flow
