// What the terrain commands share: an elevation model in, rasters and a map out.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/io/raster.hpp"
#include "headrace/terrain/dem.hpp"
#include "headrace/terrain/map.hpp"

namespace headrace::cli {

Argument dem_argument(std::filesystem::path& path);
Flag holes_flag(terrain::Holes& holes);

/// Passes on the reader's notes.
io::Raster read_raster(Invocation& invocation, const std::filesystem::path& path);

struct RasterFlags {
  std::optional<io::RasterFormat> format;
  io::RasterCompression compression = io::RasterCompression::none;
  std::optional<std::string> crs;
  std::optional<std::filesystem::path> plot;

  FlagGroup group();
  /// Gives a raster the system of `--crs`, if there is one.
  void place(io::RasterLayout& layout) const;
};

/// A command's files, which it opens before it reads.
class RasterOutputs {
 public:
  struct File {
    io::Output* output = nullptr;  ///< Null if it is not wanted.
    std::filesystem::path path{};
  };

  RasterOutputs(Invocation& invocation, const RasterFlags& flags, std::vector<std::filesystem::path> inputs);

  const File& result() const { return result_; }
  /// For `--streams`, `OUT.streams.tif`.
  File open_beside(const std::string& flag);

  template <class T>
  void write(const File& file, const io::RasterLayout& layout, View<const T> cells,
             const io::RasterStorage& storage) {
    if (file.output != nullptr) {
      io::write_raster(invocation_->cpu(), *file.output, layout, cells, storage, encoding_);
      write_reference_system(file, layout.crs);
    }
  }

  void plot(const terrain::Map& map);

 private:
  void write_reference_system(const File& file, const io::Crs& crs);

  Invocation* invocation_;
  std::vector<std::filesystem::path> inputs_;
  io::RasterEncoding encoding_;
  File result_;
  File plot_;
};

}  // namespace headrace::cli
