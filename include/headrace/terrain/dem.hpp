#pragma once

#include <concepts>
#include <cstdint>

#include "headrace/core/transfer.hpp"
#include "headrace/core/view.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::terrain {

template <class T>
concept Height = std::same_as<T, float> || std::same_as<T, double>;

/// An elevation model that someone else owns. A job's other arrays lie in the same kind of memory.
template <Height T>
struct Dem {
  View<const T> heights;  ///< Row by row from the north-west, and NaN where there is no data.
  io::RasterLayout layout;
  Memory memory = Memory::host;
};

/// What water does at cells without data that valid cells enclose. It always leaves by the raster's edge, and
/// by cells without data that are connected to the edge.
enum class Holes : std::uint8_t {
  ignore,  ///< It flows round them.
  outlet,  ///< It leaves by them, as by sinkholes.
};

}  // namespace headrace::terrain
