// Traces and the consensus tree.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "headrace/io/panel.hpp"
#include "headrace/phylo/run.hpp"

namespace headrace::phylo {
namespace {

constexpr std::array<io::Color, 6> run_colors{
    {{0, 114, 178}, {230, 130, 0}, {0, 158, 115}, {204, 121, 167}, {86, 180, 233}, {90, 90, 90}}};
constexpr io::Color ink{34, 34, 34};
constexpr io::Color shade{232, 232, 232};

constexpr double trace_width = 640;
constexpr double tree_width = 760;
constexpr double top = 56;

/// It fits the samples that count, so that the climb from a random tree does not flatten them.
io::Axis value_axis(const Sump& summary, std::size_t column) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const auto& run : summary.traces) {
    const auto [least, most] =
        std::ranges::minmax(std::span(run[column]).subspan(summary.burn_in, summary.samples));
    low = std::min(low, least);
    high = std::max(high, most);
  }
  const double margin = high - low > 1e-9 * std::abs(high) && high - low > 1e-30
                            ? 0.2 * (high - low)
                            : 0.5 + 1e-6 * std::abs(high);
  return {.low = low - margin,
          .high = high + margin,
          .title = summary.columns[column],
          .tick_step = io::round_step(high - low + 2 * margin, 6)};
}

/// Returns the height that it takes.
double draw_traces(const Sump& summary, io::Figure& figure) {
  constexpr std::size_t most_panels = 5;
  constexpr std::int64_t most_points = 1500;
  constexpr double panel_height = 110;
  // One of each kind of parameter.
  std::vector<std::size_t> columns{1};
  const auto kind_of = [&](std::size_t column) {
    return summary.columns[column].substr(0, summary.columns[column].find_first_of("({"));
  };
  for (std::size_t column = 2; column < summary.columns.size() && columns.size() < most_panels; ++column) {
    if (kind_of(column) != "LnPr" && std::ranges::count(columns, kind_of(column), kind_of) == 0) {
      columns.push_back(column);
    }
  }
  const std::int64_t count = summary.burn_in + summary.samples;
  const std::vector<double>& generations = summary.traces.front().front();
  const double last = std::max(generations[count - 1], 1.0);
  double y = top;
  for (const std::size_t column : columns) {
    const io::Panel panel{.corner = {100, y},
                          .width = trace_width - 140,
                          .height = panel_height,
                          .horizontal = {.high = last,
                                         .title = "generation",
                                         .tick_step = std::max(io::round_step(last, 5), 1.0),
                                         .labelled = column == columns.back()},
                          .vertical = value_axis(summary, column)};
    const auto locate = [&](double generation, double value) {
      return panel.locate(std::clamp(generation, 0.0, last),
                          std::clamp(value, panel.vertical.low, panel.vertical.high));
    };
    figure.shapes.emplace_back(io::Box{
        panel.corner, locate(generations[summary.burn_in], 0).x - panel.corner.x, panel_height, shade});
    panel.draw_axes(figure);
    for (std::size_t run = 0; run < summary.traces.size(); ++run) {
      io::Polyline line{.color = run_colors[run % run_colors.size()], .width = 0.7};
      for (std::int64_t sample = 0; sample < count; sample += count / most_points + 1) {
        line.points.push_back(locate(summary.traces[run][0][sample], summary.traces[run][column][sample]));
      }
      figure.shapes.emplace_back(std::move(line));
    }
    y += panel_height + 14;
  }
  figure.shapes.emplace_back(io::Label{.position = {100, 24}, .text = "Traces", .size = 15});
  figure.shapes.emplace_back(io::Box{{100, 34}, 12, 12, shade});
  figure.shapes.emplace_back(io::Label{.position = {117, 44}, .text = "burn-in", .size = 11});
  for (std::size_t run = 0; run < std::min(summary.traces.size(), run_colors.size()); ++run) {
    figure.shapes.emplace_back(io::Label{.position = {190 + 56.0 * static_cast<double>(run), 44},
                                         .text = fmt::format("run {}", run + 1),
                                         .size = 11,
                                         .color = run_colors[run]});
  }
  return y + 44;
}

/// A leaf is at its place in the row, and an inner node halfway between its outer children.
std::vector<io::Point> lay_out(const Sumt& summary) {
  const std::vector<ConsensusNode>& nodes = summary.consensus;
  std::vector<double> leaves(nodes.size());
  for (std::size_t node = nodes.size() - 1; node > 0; --node) {
    leaves[node] += nodes[node].taxon >= 0 ? 1 : 0;
    leaves[nodes[node].parent] += leaves[node];
  }
  std::vector<io::Point> places(nodes.size());
  std::vector<double> next_row(nodes.size());
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    const int parent = nodes[node].parent;
    const std::optional<Distribution>& length = summary.splits[nodes[node].split].length;
    next_row[node] = next_row[parent];
    next_row[parent] += leaves[node];
    places[node] = {places[parent].x + (length ? length->median : 1), next_row[node]};
  }
  std::vector spans(nodes.size(), std::pair(HUGE_VAL, -HUGE_VAL));
  for (std::size_t node = nodes.size() - 1; node < nodes.size(); --node) {
    if (nodes[node].taxon < 0) {
      places[node].y = (spans[node].first + spans[node].second) / 2;
    }
    if (node > 0) {
      auto& [first, last] = spans[nodes[node].parent];
      first = std::min(first, places[node].y);
      last = std::max(last, places[node].y);
    }
  }
  return places;
}

double draw_tree(const Sumt& summary, double left, io::Figure& figure) {
  constexpr std::size_t longest_name = 44;
  const auto taxa = static_cast<double>(summary.taxa.size());
  const double row = std::min(std::clamp(560 / taxa, 15.0, 30.0), 15'000 / taxa);
  const double size = std::min(0.75 * row, 12.0);
  const std::size_t letters =
      std::min(std::ranges::max(summary.taxa, {}, &std::string::size).size(), longest_name);
  const std::vector<io::Point> places = lay_out(summary);
  const double depth = std::max(std::ranges::max(places, {}, &io::Point::x).x, 1e-12);
  const double scale = (tree_width - 60 - 0.64 * size * static_cast<double>(letters)) / depth;
  const auto locate = [&](int node) {
    return io::Point{left + 30 + scale * places[node].x, top + row * (places[node].y + 0.5)};
  };
  for (int node = 1; node < std::ssize(places); ++node) {
    const ConsensusNode& drawn = summary.consensus[node];
    const io::Point from = locate(drawn.parent);
    const io::Point to = locate(node);
    const double probability = summary.splits[drawn.split].probability;
    figure.shapes.emplace_back(
        io::Polyline{.points = {from, {from.x, to.y}, to}, .color = ink, .width = 1.2});
    if (drawn.taxon >= 0) {
      const std::string& name = summary.taxa[drawn.taxon];
      figure.shapes.emplace_back(
          io::Label{.position = {to.x + 5, to.y + 0.35 * size},
                    .text = name.size() > longest_name ? name.substr(0, longest_name - 3) + "..." : name,
                    .size = size});
    } else {
      figure.shapes.emplace_back(
          io::Label{.position = {to.x - 2, to.y - 3},
                    .text = fmt::format("{:.0f}", 100 * probability),
                    .size = 0.72 * size,
                    .anchor = io::Anchor::end,
                    .color = probability >= 0.95 ? run_colors[0] : io::Color{200, 60, 0}});
    }
  }
  const double bottom = top + row * taxa + 22;
  if (summary.splits.front().length) {
    const double bar = io::round_step(depth, 8);
    figure.shapes.emplace_back(io::Polyline{
        .points = {{left + 30, bottom}, {left + 30 + scale * bar, bottom}}, .color = ink, .width = 1.2});
    figure.shapes.emplace_back(io::Label{.position = {left + 36 + scale * bar, bottom + 4},
                                         .text = fmt::format("{:g} changes a site", bar),
                                         .size = 11});
  }
  figure.shapes.emplace_back(io::Label{
      .position = {left + 30, 24},
      .text = summary.all_compatible ? "Consensus of all compatible splits" : "Majority-rule consensus",
      .size = 15});
  figure.shapes.emplace_back(
      io::Label{.position = {left + 30, 44},
                .text = "Posterior probabilities in percent, red below 95. The tree is unrooted.",
                .size = 11});
  return bottom + 24;
}

}  // namespace

io::Figure plot(const Sump& summary) {
  io::Figure figure{.width = static_cast<int>(trace_width)};
  figure.height = static_cast<int>(draw_traces(summary, figure));
  return figure;
}

io::Figure plot(const Sumt& summary) {
  io::Figure figure{.width = static_cast<int>(tree_width)};
  figure.height = static_cast<int>(draw_tree(summary, 0, figure));
  return figure;
}

io::Figure plot(Context& context, const RunReport& report) {
  const AnalysisReport* const last = report.analyses.empty() ? nullptr : &report.analyses.back();
  io::Figure figure;
  if (report.parameters || last != nullptr) {
    figure = report.parameters ? plot(*report.parameters) : plot(sump(context, last->parameter_files));
  }
  if (report.trees || last != nullptr) {
    const double height = report.trees ? draw_tree(*report.trees, figure.width, figure)
                                       : draw_tree(sumt(context, last->tree_files, {.topologies = false}),
                                                   figure.width, figure);
    figure.width += static_cast<int>(tree_width);
    figure.height = std::max(figure.height, static_cast<int>(height));
  }
  return figure;
}

}  // namespace headrace::phylo
