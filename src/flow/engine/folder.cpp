#include "flow/engine/folder.hpp"

#include <fmt/format.h>

namespace headrace::flow {
namespace {

std::string numbered(std::string_view stem, std::size_t number, std::string_view extension) {
  return fmt::format("{}_{:04}{}", stem, number, extension);
}

}  // namespace

Folder::Folder(const Team& team, const RunOptions& options)
    : RunFolder(team.leads() ? options : RunOptions()), is_wanted_(!options.folder.empty()) {
  team.share(is_wanted_);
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
  for (Series& each : series()) {
    archive.carry(each.values());
  }
}

}  // namespace headrace::flow
