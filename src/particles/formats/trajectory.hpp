#pragma once

#include <filesystem>

#include "headrace/io/growing_file.hpp"
#include "particles/system/molecules.hpp"

namespace headrace::particles {

struct Frame {
  std::int64_t step;
  double time;
  double step_length;
  Cell cell;
  std::vector<Vector> positions;
};

/// It grows in whole frames, and its header always counts them, so it can be read during the run.
class Trajectory {
 public:
  struct Extent {
    std::int64_t bytes = 0;
    std::int64_t frames = 0;

    HEADRACE_FIELDS(bytes, frames)
  };

  /// The file is locked at once, and keeps what it has until `go_on_from`.
  Trajectory(const std::filesystem::path& path, const System& system, std::int64_t every, bool wraps);

  void go_on_from(const Extent& extent);
  void add(Frame frame);
  /// Returns once it is on the disk.
  Extent secure();

 private:
  enum class Format : std::uint8_t { dump, xyz, dcd, netcdf };

  static Format format_of(const std::filesystem::path& path);
  void count_frames();

  Format format_;
  io::GrowingFile file_;
  const System* system_;
  std::int64_t every_;
  std::optional<Wrapper> wrapper_;
  std::int64_t frames_ = 0;
};

}  // namespace headrace::particles
