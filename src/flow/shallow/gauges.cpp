#include "flow/shallow/gauges.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {

Gauges::Gauges(const Domain& domain, Folder& folder, const ShallowProblem& problem)
    : domain_(&domain), problem_(&problem) {
  std::vector<std::string> names{"time"};
  std::vector<std::int64_t> cells;
  for (const Gauge& gauge : problem.options.gauges) {
    places_.push_back(cell_at(problem.terrain, gauge.x, gauge.y, "the gauge"));
    const Cell cell = domain.grid().local(Box{{}, domain.shape().cells}.cell(places_.back()));
    cells.push_back(domain.grid().owns(cell) ? domain.grid().index(cell) : -1);
    names.insert(names.end(), {gauge.name + (problem.is_debris ? "_thickness" : "_depth"),
                               gauge.name + "_level", gauge.name + "_speed"});
  }
  cells_ = Buffer<std::int64_t>(domain.executor(), view_of(cells));
  rows_ = Buffer<double>(domain.executor(), most_rows * std::ssize(names));
  rows_.fill_bytes(0);
  series_ = cells.empty() ? nullptr : &folder.open_series("gauges.csv", names);
}

std::vector<double> Gauges::readings_of(const double* row) const {
  std::vector<double> readings{row[0] / domain_->team().size()};
  for (const std::int64_t place : places_) {
    const std::array<double, 2> slope =
        problem_->is_debris ? slopes_at(problem_->terrain, place) : std::array<double, 2>{};
    const double flow = std::hypot(row[2], row[3], row[2] * slope[0] + row[3] * slope[1]);
    readings.insert(readings.end(),
                    {row[1] / std::hypot(1, slope[0], slope[1]), problem_->terrain.bed[place] + row[1],
                     row[1] > problem_->options.wet_depth ? flow / row[1] : 0});
    row += 3;
  }
  return readings;
}

void Gauges::take(int begin, int end) {
  if (series_ == nullptr) {
    return;
  }
  const std::vector<double> rows = domain_->team().sum(rows_.download());
  const double every = problem_->options.gauge_every;
  std::vector<double> found;
  for (int row = begin; row < end; ++row) {
    const std::vector<double> now = readings_of(&rows[row * (1 + 3 * places_.size())]);
    if (every == 0 || latest_.empty()) {
      found.insert(found.end(), now.begin(), now.end());
      written_ = 1;
    }
    for (; every > 0 && static_cast<double>(written_) * every <= now[0] * (1 + 1e-12); ++written_) {
      const double share = (static_cast<double>(written_) * every - latest_[0]) / (now[0] - latest_[0]);
      std::ranges::transform(latest_, now, std::back_inserter(found),
                             [share](double from, double to) { return std::lerp(from, to, share); });
    }
    latest_ = now;
  }
  series_->add(found);
}

}  // namespace headrace::flow
