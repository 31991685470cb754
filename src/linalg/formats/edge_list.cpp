#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "headrace/io/text.hpp"
#include "linalg/formats/edge_layout.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/formats/scan.hpp"
#include "linalg/formats/vertices.hpp"

namespace headrace::linalg {
namespace {

struct ParsedEdges {
  EdgeBatch batch{};
  std::int64_t line_with_name = 0;   ///< The first, or 0.
  std::int64_t line_with_comma = 0;  ///< The first with a decimal comma, or 0.
};

/// `007` is a name, so that it keeps its spelling and stays apart from `7`.
std::optional<std::int64_t> to_id(std::string_view field, const EdgeLayout& layout) {
  if (layout.ids_are_reals) {
    return to_whole(field);
  }
  const bool is_padded =
      field.size() > 1 && (field.front() == '0' || field.front() == '+' || field.starts_with("-0"));
  return is_padded ? std::nullopt : io::to_number<std::int64_t>(field);
}

/// NetworkX writes an edge's attributes as a dictionary.
double weight_in_braces(const Place& place, std::string_view field) {
  constexpr std::string_view key = "{'weight':";
  if (field == "{}") {
    return 1;
  }
  if (!field.starts_with(key) || !field.ends_with('}') || field.find(',') != std::string_view::npos) {
    place.fail(
        fmt::format("of the attributes in {} only a weight alone can be read: save the graph with "
                    "write_weighted_edgelist",
                    io::quote(field)));
  }
  return finite_real(place, io::trim(field.substr(key.size(), field.size() - key.size() - 1)));
}

/// Parses one block.
class EdgeParser {
 public:
  EdgeParser(std::string_view name, const EdgeLayout& layout, ParsedEdges& parsed)
      : name_(name), layout_(&layout), parsed_(&parsed), batch_(&parsed.batch) {}

  void parse(const io::LineBlock& block) {
    parsed_->line_with_name = 0;
    parsed_->line_with_comma = 0;
    clear(block);
    const auto careful = [&](std::string_view line, std::int64_t number) {
      read_numbered({.name = name_, .line = number}, line);
    };
    if (layout_->source == 0 && layout_->target == 1 && layout_->weight.value_or(2) == 2 &&
        layout_->least_fields == layout_->most_fields) {
      for_each_line(
          block, [&](const char* text, const char* text_end) { return scan_line(text, text_end); }, careful);
    } else {
      for_each_line(block, no_quick_way, careful);
    }
    if (parsed_->line_with_name != 0) {
      clear(block);
      for_each_line(block, no_quick_way, [&](std::string_view line, std::int64_t number) {
        read_named({.name = name_, .line = number}, line);
      });
    }
    batch_->edges.resize(count_);
  }

 private:
  void clear(const io::LineBlock& block) {
    count_ = 0;
    batch_->edges.resize(block.lines);
    batch_->numbers.clear();
    batch_->names.clear();
  }

  static const char* scan_id(const char* text, std::int64_t& id) {
    return text == nullptr || (text[0] == '0' && is_digit(text[1])) ? nullptr : scan_whole(text, id);
  }

  const char* scan_delimiter(const char* text) const {
    if (text == nullptr) {
      return nullptr;
    }
    if (is_gap(layout_->delimiter)) {
      return is_gap(*text) ? skip_gaps(text + 1) : nullptr;
    }
    return *text == layout_->delimiter ? skip_gaps(text + 1) : nullptr;
  }

  const char* scan_line(const char* text, const char* text_end) {
    std::int64_t source = 0;
    std::int64_t target = 0;
    double weight = 1;
    text = scan_id(scan_delimiter(scan_id(skip_gaps(text), source)), target);
    if (layout_->weight) {
      text = scan_delimiter(text);
      text = text == nullptr ? nullptr : scan_real(text, text_end, weight);
    }
    text = text == nullptr ? nullptr : skip_gaps(text);
    if (text != nullptr && *text == '\n') {
      add(source, target, weight);
    }
    return text;
  }

  void add(std::int64_t source, std::int64_t target, double weight) {
    if (std::min(source, target) < 0 || std::max(source, target) >= most_rows || !batch_->numbers.empty()) {
      add_large(source, target);
    }
    batch_->edges[count_++] = {
        .row = static_cast<Index>(source), .column = static_cast<Index>(target), .value = weight};
  }

  [[gnu::noinline]] void add_large(std::int64_t source, std::int64_t target) {
    std::vector<std::int64_t>& numbers = batch_->numbers;
    for (std::size_t edge = numbers.size() / 2; edge < count_; ++edge) {
      numbers.push_back(batch_->edges[edge].row);
      numbers.push_back(batch_->edges[edge].column);
    }
    numbers.push_back(source);
    numbers.push_back(target);
  }

  /// Leaves the fields, and returns the weight.
  double split(const Place& place, std::string_view line) {
    split_fields(line, layout_->delimiter, fields_);
    if (fields_.size() < layout_->least_fields || fields_.size() > layout_->most_fields) {
      place.fail(fmt::format("as an edge, the line should have {} fields, and it has {}: {}",
                             layout_->most_fields, fields_.size(), io::quote(line)));
    }
    if (fields_[layout_->source].empty() || fields_[layout_->target].empty()) {
      place.fail("the edge lacks one of its vertices: " + io::quote(line));
    }
    if (!layout_->weight) {
      return 1;
    }
    const std::string_view weight = fields_[*layout_->weight];
    if (weight.starts_with('{')) {
      return weight_in_braces(place, weight);
    }
    if (parsed_->line_with_comma == 0 && weight.find(',') != std::string_view::npos) {
      parsed_->line_with_comma = place.line;
    }
    return finite_real(place, weight, true);
  }

  void read_numbered(const Place& place, std::string_view line) {
    if (parsed_->line_with_name != 0) {
      return;  // The block will be read again.
    }
    const double weight = split(place, line);
    const std::optional<std::int64_t> source = to_id(fields_[layout_->source], *layout_);
    const std::optional<std::int64_t> target = to_id(fields_[layout_->target], *layout_);
    if (source && target) {
      add(*source, *target, weight);
    } else if (layout_->ids_are_reals) {
      place.fail("the vertices of the edges before are whole numbers, and these are not: " + io::quote(line));
    } else {
      parsed_->line_with_name = place.line;
    }
  }

  void read_named(const Place& place, std::string_view line) {
    batch_->edges[count_++].value = split(place, line);
    batch_->names.push_back(fields_[layout_->source]);
    batch_->names.push_back(fields_[layout_->target]);
  }

  std::string_view name_;
  const EdgeLayout* layout_;
  ParsedEdges* parsed_;
  EdgeBatch* batch_;
  std::size_t count_ = 0;
  std::vector<std::string_view> fields_;
};

std::string vertex_name(const Contents& contents, Index vertex) {
  if (!contents.names.empty()) {
    return io::quote(contents.names[vertex]);
  }
  return std::to_string(contents.numbers.empty() ? contents.first_number + vertex : contents.numbers[vertex]);
}

/// Whether the first line is likelier a header than an edge: of names that occur nowhere else, or of sizes.
bool begins_like_header(const Contents& contents, View<const Triplet> edges) {
  if (edges.size() < 4) {
    return false;
  }
  const Triplet first = edges[0];
  const std::int64_t others = edges.size() - 1;
  if (!contents.names.empty()) {
    return std::ranges::none_of(edges.subview(1, others), [&](const Triplet& edge) {
      return std::min(edge.row, edge.column) <= first.column;
    });
  }
  return (first.value == static_cast<double>(others) &&
          std::max(first.row, first.column) == contents.file.matrix.rows - 1) ||
         (vertex_name(contents, first.column) == std::to_string(others) && first.row > 0 &&
          first.row >= contents.file.matrix.rows - 2);
}

bool is_mostly_numbers(const std::vector<std::string>& names, const EdgeLayout& layout) {
  return 2 * std::ranges::count_if(names,
                                   [&](const std::string& name) { return to_id(name, layout).has_value(); }) >
         std::ssize(names);
}

}  // namespace

Contents read_edge_list(CpuExecutor& cpu, io::LineReader lines, const EdgeLayout& layout, bool undirected) {
  const std::string& name = lines.input().name();
  while (lines.line_number() + 1 < layout.first_line) {
    lines.next();
  }
  // The first lines tend to be the shortest, so this is rarely too few.
  const double expected = 1.1 * static_cast<double>(lines.input().size().value_or(0)) / layout.bytes_per_line;
  EdgeCollector collector(cpu, name, static_cast<std::int64_t>(expected));
  Place first_name{.name = name};
  Place first_comma{.name = name};
  io::parse_line_blocks<ParsedEdges>(
      cpu, lines,
      [&](const io::LineBlock& block, ParsedEdges& parsed) { EdgeParser(name, layout, parsed).parse(block); },
      [&](const io::LineBlock& /*block*/, ParsedEdges& parsed) {
        collector.add(parsed.batch);
        first_name.line = first_name.line == 0 ? parsed.line_with_name : first_name.line;
        first_comma.line = first_comma.line == 0 ? parsed.line_with_comma : first_comma.line;
      });

  Contents contents{
      .file = {.format = layout.weight ? "weighted edge list" : "edge list", .warnings = layout.warnings},
      .declared_symmetric = undirected,
      .first_number = 0};
  const std::int64_t vertices = collector.finish(contents);
  MatrixFile& file = contents.file;
  file.matrix =
      assemble(cpu, vertices, vertices, collector.edges(), undirected ? Mirror::same : Mirror::none);
  if (const std::optional<Triplet> edge = find_not_finite(cpu, file.matrix)) {
    Place{name}.fail(fmt::format("the weights from {} to {} add up to {}, which is not finite",
                                 vertex_name(contents, edge->row), vertex_name(contents, edge->column),
                                 edge->value));
  }
  if (is_mostly_numbers(contents.names, layout)) {
    file.warnings.push_back(
        first_name.say("a vertex here is not a plain number, so all are taken for names"));
  }
  if (first_comma.line != 0) {
    file.warnings.push_back(
        first_comma.say("the commas in the weights are taken to mark decimals, not thousands"));
  }
  if (!layout.has_header && begins_like_header(contents, collector.edges())) {
    file.warnings.push_back(
        Place{name}.say("its first line is taken for an edge: if it is a header, begin it with #"));
  }
  return contents;
}

}  // namespace headrace::linalg
