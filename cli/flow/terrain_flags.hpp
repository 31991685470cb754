// What floods and debris flows share: the terrain, its edges, gauges and snapshots.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flow/run_flags.hpp"
#include "headrace/flow/shallow.hpp"

namespace headrace::cli {

/// `PLACE=VALUE`.
struct Placed {
  std::string place;
  std::string value;
};
Placed parse_placed(std::string_view text);
/// `west`, or `west:FROM:TO`.
flow::Opening parse_side(std::string_view text, flow::Opening::Kind kind);
/// `X,Y`.
std::array<double, 2> parse_point(std::string_view text);

class TerrainFlags {
 public:
  explicit TerrainFlags(flow::ShallowOptions& options) : options_(&options) {}

  Flag dem_flag();
  std::vector<Flag> edge_flags();
  FlagGroup records_group();

  /// Reads the terrain and the gauges, and puts the edges before any other openings.
  const flow::Terrain& read(Invocation& invocation);
  /// A raster on that terrain.
  std::vector<double> read_cells(Invocation& invocation, const std::filesystem::path& path);
  /// Once all is read: sets the options of the run.
  void begin(Invocation& invocation, RunFlags& run);
  std::size_t cells() const { return terrain_.bed.size(); }
  /// All that has been read.
  std::vector<std::filesystem::path>& inputs() { return inputs_; }

 private:
  flow::ShallowOptions* options_;
  std::filesystem::path dem_;
  std::filesystem::path gauges_;
  std::optional<flow::Opening::Kind> all_edges_;
  std::vector<flow::Opening> edges_;
  std::vector<std::filesystem::path> inputs_;
  flow::Terrain terrain_;
};

void add_figures(Figures& figures, const flow::ShallowResult& result);

}  // namespace headrace::cli
