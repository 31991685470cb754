// Made-up elevation models for tests and benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::terrain {

/// Fractal noise: an octave for each wavelength from 1 to 2,048 cells, whose height grows with its power 0.6.
inline void make_rough(CpuExecutor& cpu, View<float> heights, std::int64_t width) {
  constexpr int octaves = 12;
  const auto make_row = [&](std::int64_t row) {
    const View<float> own = heights.subview(row * width, width);
    std::ranges::fill(own, 0.0F);
    for (int octave = 0; octave < octaves; ++octave) {
      const std::int64_t length = std::int64_t{1} << octave;
      const float amplitude = std::pow(static_cast<float>(length), 0.6F);
      const auto noise = [&](std::int64_t x, std::int64_t y) {
        return static_cast<float>(kernel::mix_bits((x << 36) + (y << 4) + octave + 1) >> 40) * 0x1p-24F;
      };
      const float down = static_cast<float>(row % length) / static_cast<float>(length);
      const auto knot = [&](std::int64_t x) {
        return amplitude * (noise(x, row >> octave) * (1 - down) + noise(x, (row >> octave) + 1) * down);
      };
      float west = knot(0);
      for (std::int64_t first = 0; first < width; first += length) {
        const float east = knot((first >> octave) + 1);
        const float rise = (east - west) / static_cast<float>(length);
        for (int step = 0; step < std::min(length, width - first); ++step) {
          own[first + step] += west + rise * static_cast<float>(step);
        }
        west = east;
      }
    }
  };
  cpu.parallel_for(heights.size() / width, 8, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      make_row(row);
    }
  });
}

/// One channel that winds to and fro between walls through a square of an odd side, and leaves in the
/// north-west. It rises by `slope` a cell.
inline std::vector<double> winding_river(std::int64_t side, double slope) {
  std::vector<double> heights(side * side, slope * static_cast<double>(side * side) + 1);
  double height = 0;
  heights[side] = -1;
  for (std::int64_t row = 1; row + 1 < side; row += 2) {
    const bool eastward = row % 4 == 1;
    for (std::int64_t step = 1; step + 1 < side; ++step) {
      heights[row * side + (eastward ? step : side - 1 - step)] = height += slope;
    }
    if (row + 2 < side) {
      heights[(row + 1) * side + (eastward ? side - 2 : 1)] = height += slope;
    }
  }
  return heights;
}

}  // namespace headrace::terrain
