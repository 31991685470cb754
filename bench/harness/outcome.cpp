#include "harness/outcome.hpp"

#include <fmt/format.h>

#include <cmath>
#include <exception>
#include <optional>

#include "frame/values.hpp"

namespace headrace::bench {
namespace {

constexpr cli::Choices<Outcome::Status, 3> statuses{{{"measured", Outcome::Status::measured},
                                                     {"skipped", Outcome::Status::skipped},
                                                     {"failed", Outcome::Status::failed}}};

// How many times better the figure is than another value of its kind.
double ratio(const Figure& figure, double other) {
  return figure.lower_is_better ? other / figure.value : figure.value / other;
}

std::string rounded(double value) {
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string to_text(const Figure& figure) {
  std::string text = fmt::format("  {:<32}{:>10} {}", figure.name, rounded(figure.value), figure.unit);
  if (figure.limit) {
    text = fmt::format("{:<56}{:.0f}% of {} {} ({})", text, 100 * ratio(figure, figure.limit->value),
                       rounded(figure.limit->value), figure.unit, figure.limit->name);
  }
  text += '\n';
  for (const Peer& peer : figure.peers) {
    text +=
        fmt::format("    {:<30}{:>10} {:<10} ours is {:.2f}x as good{}\n", peer.name, rounded(peer.value),
                    figure.unit, ratio(figure, peer.value), peer.quoted ? " (quoted, not timed here)" : "");
  }
  return text;
}

cli::Figures to_figures(const Figure& figure, const Peer& peer) {
  cli::Figures figures;
  figures.add("name", peer.name);
  figures.add("value", peer.value);
  figures.add("quoted", peer.quoted);
  figures.add("ratio", ratio(figure, peer.value));
  return figures;
}

cli::Figures to_figures(const Figure& figure) {
  cli::Figures figures;
  figures.add("name", figure.name);
  figures.add("value", figure.value);
  figures.add("unit", figure.unit);
  const std::optional<Limit>& limit = figure.limit;
  figures.add("limit", limit ? std::optional(limit->value) : std::nullopt);
  figures.add("limit_name", limit ? std::optional(limit->name) : std::nullopt);
  figures.add("share_of_limit", limit ? std::optional(ratio(figure, limit->value)) : std::nullopt);
  std::vector<cli::Figures> peers;
  peers.reserve(figure.peers.size());
  for (const Peer& peer : figure.peers) {
    peers.push_back(to_figures(figure, peer));
  }
  figures.add("peers", std::move(peers));
  return figures;
}

}  // namespace

Outcome run(const Benchmark& benchmark, const Settings& settings) {
  Trial trial(settings);
  try {
    benchmark.run(trial);
  } catch (const Skipped& skip) {
    return {.name = benchmark.name, .status = Outcome::Status::skipped, .reason = skip.what()};
  } catch (const std::exception& error) {
    return {.name = benchmark.name, .status = Outcome::Status::failed, .reason = error.what()};
  }
  return {.name = benchmark.name, .figures = trial.figures()};
}

std::string to_text(const Outcome& outcome) {
  std::string text = outcome.name + '\n';
  if (outcome.status != Outcome::Status::measured) {
    text += fmt::format("  {}: {}\n", cli::name_of(outcome.status, statuses), outcome.reason);
  }
  for (const Figure& figure : outcome.figures) {
    text += to_text(figure);
  }
  return text;
}

cli::Figures to_figures(const Outcome& outcome) {
  cli::Figures figures;
  figures.add("name", outcome.name);
  figures.add("status", cli::name_of(outcome.status, statuses));
  if (outcome.status != Outcome::Status::measured) {
    figures.add("reason", outcome.reason);
  }
  std::vector<cli::Figures> list;
  list.reserve(outcome.figures.size());
  for (const Figure& figure : outcome.figures) {
    list.push_back(to_figures(figure));
  }
  figures.add("figures", std::move(list));
  return figures;
}

}  // namespace headrace::bench
