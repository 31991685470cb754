// Comparing rasters, and reading those of the reference data.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/io/raster.hpp"
#include "headrace/terrain/dem.hpp"
#include "support/files.hpp"

namespace headrace::terrain {

template <class One, class Other>
testing::AssertionResult agree(const std::vector<One>& found, const std::vector<Other>& expected,
                               double relative = 0, double absolute = 0) {
  if (found.size() != expected.size()) {
    return testing::AssertionFailure() << found.size() << " cells, not " << expected.size();
  }
  for (std::size_t cell = 0; cell < found.size(); ++cell) {
    const double one = found[cell];
    const double other = expected[cell];
    if (std::isnan(other) ? !std::isnan(one)
                          : !(std::abs(one - other) <= relative * std::abs(other) + absolute)) {
      return testing::AssertionFailure() << "cell " << cell << " is " << one << ", not " << other;
    }
  }
  return testing::AssertionSuccess();
}

struct Sheet {
  Sheet(io::RasterLayout place, std::vector<double> values)
      : layout(std::move(place)), cells(std::move(values)) {}

  io::RasterLayout layout;
  std::vector<double> cells;

  Dem<double> dem() const { return {view_of(cells), layout}; }
};

inline Sheet read_sheet(const std::string& name) {
  Context context({.device = Device::cpu(), .threads = 1});
  const io::Raster raster = io::read_raster(context.cpu(), test::data_path("terrain/" + name));
  const auto widen = [](const auto& cells) {
    return std::vector<double>(cells.view().begin(), cells.view().end());
  };
  return {raster.layout, std::visit(widen, raster.cells)};
}

}  // namespace headrace::terrain
