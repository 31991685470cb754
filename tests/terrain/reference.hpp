// The jobs as textbooks have them.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/io/raster.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "headrace/terrain/grid.hpp"

namespace headrace::terrain::reference {

using Cells = std::vector<double>;

/// By a priority flood.
Cells fill(const io::RasterLayout& layout, const Cells& heights, Holes holes);

/// The cell that an ESRI code leads to, or -1.
std::int64_t downstream(const io::RasterLayout& layout, std::int64_t cell, int code);

/// The ESRI code of the steepest slope down, or 0.
int steepest(const io::RasterLayout& layout, const Cells& heights, std::int64_t cell);

/// Cells with no lower neighbour follow the ESRI codes that are given. All is NaN if those make a cycle.
Cells accumulate(const io::RasterLayout& layout, const Cells& heights, const std::vector<std::uint8_t>& codes,
                 const AccumulateOptions& options);

/// Each cell sorts all points.
Cells grid(const io::RasterLayout& layout, const std::vector<double>& points, const Weighting& weighting);

}  // namespace headrace::terrain::reference
