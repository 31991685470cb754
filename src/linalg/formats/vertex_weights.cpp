#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/quoting.hpp"
#include "headrace/linalg/files.hpp"
#include "linalg/formats/fields.hpp"
#include "linalg/formats/numbers.hpp"

namespace headrace::linalg {
namespace {

class VertexFinder {
 public:
  explicit VertexFinder(const GraphFile& graph) : graph_(&graph) {
    for (const std::string& name : graph.names) {
      indices_.emplace(name, std::ssize(indices_));
    }
  }

  std::optional<std::int64_t> find(std::string_view field) const {
    if (!indices_.empty()) {
      const auto found = indices_.find(io::unescaped(field));
      return found == indices_.end() ? std::nullopt : std::optional(found->second);
    }
    const std::optional<std::int64_t> number = to_whole(field);
    if (!number) {
      return std::nullopt;
    }
    const std::vector<std::int64_t>& numbers = graph_->numbers;
    if (!numbers.empty()) {
      const auto found = std::ranges::lower_bound(numbers, *number);
      return found == numbers.end() || *found != *number
                 ? std::nullopt
                 : std::optional<std::int64_t>(found - numbers.begin());
    }
    // Unsigned, so that the difference cannot overflow.
    const std::uint64_t index =
        static_cast<std::uint64_t>(*number) - static_cast<std::uint64_t>(graph_->first_number);
    return std::cmp_less(index, graph_->matrix.rows) ? std::optional<std::int64_t>(index) : std::nullopt;
  }

 private:
  const GraphFile* graph_;
  std::unordered_map<std::string_view, std::int64_t> indices_;
};

}  // namespace

std::vector<double> read_vertex_weights(io::Input input, const GraphFile& graph) {
  const char delimiter = choose_delimiter(look_ahead(input), 1);
  io::LineReader lines(std::move(input));
  const VertexFinder finder(graph);
  std::vector<double> weights(graph.matrix.rows);
  std::vector<std::string_view> fields;
  bool is_first = true;
  bool has_any = false;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!has_data(*line)) {
      continue;
    }
    split_fields(*line, delimiter, fields);
    if (fields.size() != 2) {
      lines.fail("expected a vertex and its weight, and found " + io::quote(*line));
    }
    const std::optional<std::int64_t> vertex = finder.find(fields[0]);
    if (std::exchange(is_first, false) && !vertex && std::ranges::none_of(fields[1], is_digit) &&
        !to_real(fields[0])) {
      continue;  // A header.
    }
    if (!vertex) {
      lines.fail(fmt::format("the graph has no vertex {}", io::quote(fields[0])));
    }
    weights[*vertex] +=
        finite_real({.name = lines.input().name(), .line = lines.line_number()}, fields[1], delimiter != ',');
    if (!std::isfinite(weights[*vertex])) {
      lines.fail(fmt::format("the sum of the weights of {} is not finite", io::quote(fields[0])));
    }
    has_any = true;
  }
  if (!has_any) {
    Place{lines.input().name()}.fail("it has no line of a vertex and its weight");
  }
  return weights;
}

}  // namespace headrace::linalg
