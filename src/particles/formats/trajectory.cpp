#include "particles/formats/trajectory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "headrace/core/integers.hpp"
#include "headrace/core/version.hpp"
#include "headrace/io/text.hpp"
#include "headrace/kernel/message.hpp"
#include "particles/formats/formats.hpp"
#include "particles/formats/netcdf.hpp"
#include "particles/system/cell.hpp"

namespace headrace::particles {
namespace {

/// Only extended XYZ can say how a cell is turned.
void turn_to_standard(Frame& frame) {
  const Basis axes = standard_axes(frame.cell);
  const auto turn = [&](Vector& vector) { vector = project(axes, vector); };
  std::ranges::for_each(frame.positions, turn);
  std::ranges::for_each(frame.cell.edges, turn);
  turn(frame.cell.origin);
}

std::string dump_frame(const System& system, const Frame& frame, bool is_wrapped) {
  const auto& [a, b, c] = frame.cell.edges;
  const Vector tilts{b.x, c.x, c.y};
  const bool is_tilted = tilts != Vector();
  const auto kind = [&](int axis) { return frame.cell.periodic[axis] ? "pp" : "ff"; };
  std::string text =
      fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {}{} {} {}\n", frame.step,
                  system.size(), is_tilted ? "xy xz yz " : "", kind(0), kind(1), kind(2));
  // The bounds are those of a box around the cell.
  const Vector low =
      frame.cell.origin + Vector{std::min(b.x, 0.0) + std::min(c.x, 0.0), std::min(c.y, 0.0), 0};
  const Vector high = low + Vector{a.x + std::abs(b.x) + std::abs(c.x), b.y + std::abs(c.y), c.z};
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("{} {}{}\n", low[axis], high[axis], is_tilted ? fmt::format(" {}", tilts[axis]) : "");
  }
  text += is_wrapped ? "ITEM: ATOMS id type x y z\n" : "ITEM: ATOMS id type xu yu zu\n";
  for (std::int64_t atom = 0; atom < system.size(); ++atom) {
    const Vector& place = frame.positions[atom];
    fmt::format_to(std::back_inserter(text), "{} {} {:.6f} {:.6f} {:.6f}\n", system.id(atom),
                   system.types[atom] + 1, place.x, place.y, place.z);
  }
  return text;
}

/// Fortran's, with its size at either end.
std::string record(std::string_view body) {
  const std::string size = kernel::pack(narrow<std::int32_t>(body.size(), "a DCD file's record"));
  return size + std::string(body) + size;
}

constexpr std::int64_t dcd_count_offset = 8;

/// The number of frames, the first step, the steps between frames, and the last step.
std::string dcd_counts(std::int64_t frames, std::int64_t every) {
  const auto word = [](std::int64_t value) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, 0, INT32_MAX));
  };
  return kernel::pack(word(frames), 0, word(every), word((frames - 1) * every));
}

/// CHARMM's, version 24.
std::string dcd_header(const Frame& frame, std::int64_t every) {
  constexpr double akma_time = 0.04888821;
  const std::string control =
      kernel::pack(std::array<std::int32_t, 5>(), static_cast<float>(frame.step_length / akma_time),
                   frame.cell.is_free() ? 0 : 1, std::array<std::int32_t, 8>(), 24);
  return record("CORD" + dcd_counts(0, every) + control) +
         record(kernel::pack(1) + fmt::format("{:80}", "Trajectory from headrace")) +
         record(kernel::pack(static_cast<std::int32_t>(frame.positions.size())));
}

std::string dcd_frame(const Frame& frame) {
  const auto [lengths, angles] = shape_of(frame.cell);
  const auto cosine = [](double angle) { return std::sin((90 - angle) * std::numbers::pi / 180); };
  std::string bytes = frame.cell.is_free()
                          ? ""
                          : record(kernel::pack(lengths.x, cosine(angles.z), lengths.y, cosine(angles.y),
                                                cosine(angles.x), lengths.z));
  for (int axis = 0; axis < 3; ++axis) {
    std::string values;
    for (const Vector& position : frame.positions) {
      kernel::append(values, static_cast<float>(position[axis]));
    }
    bytes += record(values);
  }
  return bytes;
}

std::string netcdf_header(const Frame& frame) {
  using netcdf::Type;
  std::vector<netcdf::Variable> variables{{"spatial", Type::text, {1}, "", "xyz"},
                                          {"time", Type::single, {0}, "picosecond"},
                                          {"coordinates", Type::single, {0, 2, 1}, "angstrom"}};
  if (!frame.cell.is_free()) {
    variables.insert(variables.begin(), {{"cell_spatial", Type::text, {3}, "", "abc"},
                                         {"cell_angular", Type::text, {4, 5}, "", "alphabeta gamma"}});
    variables.insert(variables.end(), {{"cell_lengths", Type::full, {0, 3}, "angstrom"},
                                       {"cell_angles", Type::full, {0, 4}, "degree"}});
  }
  return netcdf::header({{"frame", 0},
                         {"spatial", 3},
                         {"atom", frame.positions.size()},
                         {"cell_spatial", 3},
                         {"cell_angular", 3},
                         {"label", 5}},
                        {{"Conventions", "AMBER"},
                         {"ConventionVersion", "1.0"},
                         {"program", "headrace"},
                         {"programVersion", std::string(version())}},
                        variables);
}

std::string netcdf_frame(const Frame& frame) {
  std::string bytes;
  netcdf::append(bytes, static_cast<float>(frame.time));
  for (const Vector& position : frame.positions) {
    for (int axis = 0; axis < 3; ++axis) {
      netcdf::append(bytes, static_cast<float>(position[axis]));
    }
  }
  const CellShape shape = shape_of(frame.cell);
  for (int place = 0; place < 6 && !frame.cell.is_free(); ++place) {
    netcdf::append(bytes, place < 3 ? shape.lengths[place] : shape.angles[place - 3]);
  }
  return bytes;
}

}  // namespace

Trajectory::Format Trajectory::format_of(const std::filesystem::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  for (const auto& [name, format] : {std::pair(".dump", Format::dump),
                                     {".lammpstrj", Format::dump},
                                     {".xyz", Format::xyz},
                                     {".extxyz", Format::xyz},
                                     {".dcd", Format::dcd},
                                     {".nc", Format::netcdf},
                                     {".ncdf", Format::netcdf}}) {
    if (extension == name) {
      return format;
    }
  }
  throw InputError(fmt::format("the trajectory {} must end in .dump, .lammpstrj, .xyz, .extxyz, .dcd or .nc",
                               path.string()));
}

Trajectory::Trajectory(const std::filesystem::path& path, const System& system, std::int64_t every,
                       bool wraps)
    : format_(format_of(path)), file_(path), system_(&system), every_(every) {
  if (wraps) {
    wrapper_.emplace(system);
  }
}

void Trajectory::count_frames() {
  if (format_ == Format::dcd) {
    file_.revise(dcd_count_offset, dcd_counts(frames_, every_));
  } else if (format_ == Format::netcdf) {
    std::string count;
    netcdf::append(count, static_cast<std::uint32_t>(frames_));
    file_.revise(netcdf::record_count_offset, count);
  }
}

void Trajectory::go_on_from(const Extent& extent) {
  if (file_.size() < extent.bytes) {
    throw InputError(fmt::format("{} has {} bytes, and had {} at the checkpoint", file_.path().string(),
                                 file_.size(), extent.bytes));
  }
  frames_ = extent.frames;
  if (frames_ > 0) {
    count_frames();
  }
  file_.cut(extent.bytes);
}

void Trajectory::add(Frame frame) {
  if (wrapper_) {
    wrapper_->wrap(frame.positions, frame.cell);
  }
  std::string bytes;
  if (format_ == Format::xyz) {
    write_extended_xyz([&](std::string_view text) { bytes += text; }, *system_, frame.cell, frame.positions,
                       {}, fmt::format(" Step={} Time={:.12g}", frame.step, frame.time));
  } else {
    turn_to_standard(frame);
    if (frames_ == 0 && format_ != Format::dump) {
      bytes = format_ == Format::dcd ? dcd_header(frame, every_) : netcdf_header(frame);
    }
    bytes += format_ == Format::dump  ? dump_frame(*system_, frame, wrapper_.has_value())
             : format_ == Format::dcd ? dcd_frame(frame)
                                      : netcdf_frame(frame);
  }
  file_.append(bytes);
  ++frames_;
  count_frames();
}

Trajectory::Extent Trajectory::secure() {
  file_.sync();
  return {file_.size(), frames_};
}

}  // namespace headrace::particles
