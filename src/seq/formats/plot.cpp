#include "headrace/seq/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/panel.hpp"
#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t most_traces = 12;
constexpr std::int64_t most_steps = 1000;  // About one for each pixel of a PNG.

// A point on the path, with the columns and matches that come before it.
struct Step {
  std::int64_t target = 0;
  std::int64_t query = 0;
  std::int64_t columns = 0;
  std::int64_t matches = 0;
};

// One sequence, and the part of it that is aligned.
struct Extent {
  std::string name;
  std::int64_t length = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

}  // namespace

struct AlignmentPlot::Trace {
  Extent query;
  Extent target;
  double score = 0;
  bool reverse = false;
  std::vector<Step> steps;
};

namespace {

using Trace = AlignmentPlot::Trace;

// The path at evenly spaced columns, from its start to its end.
std::vector<Step> sample_path(const Alignment& alignment) {
  const std::int64_t total = columns(alignment.cigar);
  const std::int64_t spacing = std::max<std::int64_t>(1, (total + most_steps - 1) / most_steps);
  const std::int64_t direction = alignment.reverse ? -1 : 1;
  Step step{.target = alignment.target_begin,
            .query = alignment.reverse ? alignment.query_end : alignment.query_begin};
  std::vector<Step> steps{step};
  for (const EditRun& run : alignment.cigar) {
    for (std::int64_t left = run.length; left > 0;) {
      const std::int64_t taken = std::min(left, spacing - (step.columns % spacing));
      step.target += run.edit == Edit::insertion ? 0 : taken;
      step.query += run.edit == Edit::deletion ? 0 : direction * taken;
      step.matches += run.edit == Edit::match ? taken : 0;
      step.columns += taken;
      left -= taken;
      if (step.columns % spacing == 0 || step.columns == total) {
        steps.push_back(step);
      }
    }
  }
  return steps;
}

double percent_identity(const Step& from, const Step& to) {
  return 100 * static_cast<double>(to.matches - from.matches) /
         static_cast<double>(std::max<std::int64_t>(1, to.columns - from.columns));
}

// Over a window of ten steps around a point: a hundredth of a long path, or ten columns of a short one.
double identity_around(const std::vector<Step>& steps, std::size_t index) {
  constexpr std::size_t reach = 5;
  return percent_identity(steps[index - std::min(index, reach)],
                          steps[std::min(index + reach, steps.size() - 1)]);
}

struct Shade {
  double least_identity = 0;
  std::string_view label;
  io::Color color;
};

// From dark blue to red by way of lighter colours, which people with red-green colour blindness can tell
// apart too.
constexpr std::array<Shade, 5> shades{{
    {.least_identity = 98, .label = "98-100%", .color = {.red = 20, .green = 50, .blue = 120}},
    {.least_identity = 90, .label = "90-98%", .color = {.red = 40, .green = 120, .blue = 200}},
    {.least_identity = 75, .label = "75-90%", .color = {.red = 110, .green = 195, .blue = 215}},
    {.least_identity = 50, .label = "50-75%", .color = {.red = 245, .green = 170, .blue = 60}},
    {.least_identity = 0, .label = "under 50%", .color = {.red = 205, .green = 50, .blue = 40}},
}};

const Shade& shade_of(double identity) {
  return *std::ranges::find_if(shades,
                               [identity](const Shade& shade) { return identity >= shade.least_identity; });
}

std::string shortened(const std::string& name) {
  constexpr std::size_t longest = 28;
  return name.size() <= longest ? name : fmt::format("{:.{}}...", name, longest - 3);
}

// The whole sequence, unless the alignment would be lost in it.
io::Axis position_axis(const Extent& extent, std::string_view role, Alphabet alphabet) {
  const std::int64_t span = extent.end - extent.begin;
  const std::int64_t margin = span == 0 || span * 3 >= extent.length ? extent.length : 1 + (span / 20);
  io::Axis axis{
      .low = static_cast<double>(std::max<std::int64_t>(0, extent.begin - margin)),
      .high = static_cast<double>(std::max<std::int64_t>(1, std::min(extent.length, extent.end + margin)))};
  axis.tick_step = std::max(1.0, io::round_step(axis.high - axis.low, 7));
  std::string_view unit = alphabet == Alphabet::protein ? "residues" : "bp";
  if (alphabet == Alphabet::nucleotide && axis.tick_step >= 1e3) {
    const bool megabases = axis.tick_step >= 1e5 && axis.high >= 1e6;
    axis.unit = megabases ? 1e6 : 1e3;
    unit = megabases ? "Mb" : "kb";
  }
  axis.title = fmt::format("{} {} ({})", role, shortened(extent.name), unit);
  return axis;
}

// From a round figure below the lowest identity, so that the differences between close genomes show.
io::Axis identity_axis(const std::vector<Step>& steps) {
  double lowest = 99;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    lowest = std::min(lowest, identity_around(steps, index));
  }
  const double step = lowest < 40 ? 25 : io::round_step(100 - lowest, 4);
  const double low = 100 - (step * std::ceil((100 - lowest) / step));
  const double padding = (100 - low) / 16;
  return {.low = low - padding, .high = 100 + padding, .title = "identity (%)", .tick_step = step};
}

void draw_path(const std::vector<Step>& steps, const io::Panel& panel, io::Figure& figure) {
  const auto locate = [&panel](const Step& step) {
    return panel.locate(static_cast<double>(step.target), static_cast<double>(step.query));
  };
  const Shade* last_shade = nullptr;
  for (std::size_t index = 1; index < steps.size(); ++index) {
    const Shade& shade = shade_of(identity_around(steps, index));
    if (std::exchange(last_shade, &shade) != &shade) {
      figure.shapes.emplace_back(
          io::Polyline{.points = {locate(steps[index - 1])}, .color = shade.color, .width = 2.5});
    }
    std::get<io::Polyline>(figure.shapes.back()).points.push_back(locate(steps[index]));
  }
}

void draw_identity(const std::vector<Step>& steps, const io::Panel& panel, io::Figure& figure) {
  io::Polyline line{.points = {}, .color = shades[0].color, .width = 1.25};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    line.points.push_back(
        panel.locate(static_cast<double>(steps[index].target), identity_around(steps, index)));
  }
  figure.shapes.emplace_back(std::move(line));
}

std::string summary_of(const Trace& trace) {
  const Step& last = trace.steps.back();
  if (last.columns == 0) {
    return fmt::format("score {}, nothing aligned", format_score(trace.score));
  }
  // Rounded down, so that only a perfect match shows 100.
  const double identity = std::floor(10 * percent_identity({}, last)) / 10;
  return fmt::format("score {}, {:.1f}% identity over {} columns{}", format_score(trace.score), identity,
                     io::format_grouped(static_cast<double>(last.columns)),
                     trace.reverse ? ", reverse strand" : "");
}

// The pixels of one alignment's part of the figure.
constexpr int cell_width = 640;
constexpr int cell_height = 690;
constexpr int footer_height = 34;
constexpr double left_margin = 100;
constexpr double panel_width = 500;

void draw_trace(const Trace& trace, Alphabet alphabet, io::Point corner, io::Figure& figure) {
  const auto at = [corner](double x, double y) { return io::Point{.x = corner.x + x, .y = corner.y + y}; };
  const double middle = left_margin + (panel_width / 2);
  const std::string title =
      fmt::format("{} against {}", shortened(trace.query.name), shortened(trace.target.name));
  figure.shapes.emplace_back(
      io::Label{.position = at(middle, 28), .text = title, .size = 15, .anchor = io::Anchor::middle});
  figure.shapes.emplace_back(
      io::Label{.position = at(middle, 48), .text = summary_of(trace), .anchor = io::Anchor::middle});

  const io::Panel identity{.corner = at(left_margin, 526),
                           .width = panel_width,
                           .height = 114,
                           .horizontal = position_axis(trace.target, "target", alphabet),
                           .vertical = identity_axis(trace.steps)};
  io::Panel path{.corner = at(left_margin, 62),
                 .width = panel_width,
                 .height = 450,
                 .horizontal = identity.horizontal,
                 .vertical = position_axis(trace.query, "query", alphabet)};
  path.horizontal.labelled = false;
  path.draw_axes(figure);
  identity.draw_axes(figure);
  draw_path(trace.steps, path, figure);
  draw_identity(trace.steps, identity, figure);
}

void draw_legend(io::Figure& figure) {
  const double baseline = figure.height - 16;
  double x = left_margin;
  figure.shapes.emplace_back(io::Label{.position = {.x = x, .y = baseline}, .text = "identity:"});
  x += 60;
  for (const Shade& shade : shades) {
    figure.shapes.emplace_back(
        io::Box{.corner = {.x = x, .y = baseline - 7}, .width = 18, .height = 6, .color = shade.color});
    figure.shapes.emplace_back(
        io::Label{.position = {.x = x + 23, .y = baseline}, .text = std::string(shade.label), .size = 11});
    x += 88;
  }
}

}  // namespace

AlignmentPlot::AlignmentPlot(Alphabet alphabet) : alphabet_(alphabet) {}
AlignmentPlot::AlignmentPlot(AlignmentPlot&&) noexcept = default;
AlignmentPlot& AlignmentPlot::operator=(AlignmentPlot&&) noexcept = default;
AlignmentPlot::~AlignmentPlot() = default;

void AlignmentPlot::add(const RecordView& query, const RecordView& target, const Alignment& alignment) {
  if (!alignment.has_path) {
    throw InputError("a plot needs the alignment's path, not only its score");
  }
  ++added_;
  const auto place = std::ranges::upper_bound(best_, alignment.score, std::greater{}, &Trace::score);
  if (place == best_.end() && best_.size() == most_traces) {
    return;
  }
  best_.insert(place, {.query = {.name = std::string(query.name),
                                 .length = query.length(),
                                 .begin = alignment.query_begin,
                                 .end = alignment.query_end},
                       .target = {.name = std::string(target.name),
                                  .length = target.length(),
                                  .begin = alignment.target_begin,
                                  .end = alignment.target_end},
                       .score = alignment.score,
                       .reverse = alignment.reverse,
                       .steps = sample_path(alignment)});
  if (best_.size() > most_traces) {
    best_.pop_back();
  }
}

io::Figure AlignmentPlot::draw() const {
  const int count = std::max(1, static_cast<int>(best_.size()));
  const auto per_row = static_cast<int>(std::ceil(std::sqrt(count)));
  const int rows = (count + per_row - 1) / per_row;
  io::Figure figure{.width = per_row * cell_width, .height = (rows * cell_height) + footer_height};
  for (int index = 0; index < std::ssize(best_); ++index) {
    const int left = index % per_row * cell_width;
    const int top = index / per_row * cell_height;
    draw_trace(best_[static_cast<std::size_t>(index)], alphabet_,
               {.x = static_cast<double>(left), .y = static_cast<double>(top)}, figure);
  }
  draw_legend(figure);
  if (added_ > std::ssize(best_)) {
    figure.shapes.emplace_back(io::Label{.position = {.x = figure.width - 40.0, .y = figure.height - 16.0},
                                         .text = fmt::format("the {} best of {} alignments", best_.size(),
                                                             io::format_grouped(static_cast<double>(added_))),
                                         .size = 15,
                                         .anchor = io::Anchor::end});
  }
  return figure;
}

}  // namespace headrace::seq
