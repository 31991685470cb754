#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/core/points.hpp"
#include "headrace/io/raster.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

/// Throws InputError unless the layout has from 1 to 2^31 - 1 cells of a positive size.
Lattice lattice_of(const io::RasterLayout& layout);

/// Throws InputError, naming the array, unless it has an element for each cell.
void check_size(const Lattice& lattice, std::int64_t size, std::string_view array);

/// Throws InputError unless there are from 1 to 2^31 - 1, with x, y and z.
void check_points(const Points& points);

/// Throws InputError, naming the cell.
[[noreturn]] void refuse_infinite(const Lattice& lattice, std::int64_t cell, std::string_view quantity);

}  // namespace headrace::terrain
