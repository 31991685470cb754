#include "flow/stencil/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>

#include "headrace/flow/stencil.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/kernel/stencil_pass.hpp"

namespace headrace::flow {
namespace {

using enum Operator;

constexpr int most_nodes = 4000;
constexpr int most_depth = 100;

struct Named {
  std::string_view name;
  Operator operation;
};

constexpr std::array<Named, 12> functions{{{"abs", abs},
                                           {"sqrt", sqrt},
                                           {"floor", floor},
                                           {"exp", exp},
                                           {"log", log},
                                           {"sin", sin},
                                           {"cos", cos},
                                           {"tanh", tanh},
                                           {"min", min},
                                           {"max", max},
                                           {"pow", pow},
                                           {"where", where}}};

bool is_in_name(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Numbers are joined in double precision, as Python joins them before they meet an array.
std::optional<double> folded(Operator operation, double one, double other) {
  switch (operation) {
    case negate:
      return -one;
    case sqrt:
      return std::sqrt(one);
    case add:
      return one + other;
    case subtract:
      return one - other;
    case multiply:
      return one * other;
    case divide:
      return one / other;
    case pow:
      return std::pow(one, other);
    default:
      return std::nullopt;
  }
}

class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string>& fields, int dimensions)
      : text_(text), fields_(&fields), found_{.dimensions = dimensions} {
    found_.results.assign(fields.size(), -1);
    found_.changes.assign(fields.size(), false);
  }

  Expression parse() {
    for (skip(true); at_ < text_.size(); skip(true)) {
      if (!take(";")) {
        statement();
      }
    }
    if (std::ranges::none_of(found_.changes, std::identity())) {
      fail(fmt::format("no field is given a next value, as by '{0} = 0.5 * {0}'", fields_->front()));
    }
    for (int field = 0; field < std::ssize(*fields_); ++field) {
      found_.results[field] =
          found_.changes[field] ? found_.results[field] : add_node({neighbour, {}, field});
    }
    return std::move(found_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    const std::string_view rest = text_.substr(std::min(at_, text_.size()));
    throw InputError(fmt::format(
        "in the expression, {}: {}",
        rest.empty() ? "at its end"
                     : fmt::format("at character {} ({})", at_ + 1, io::quote(rest.substr(0, 16))),
        cause));
  }

  /// A line's end closes a statement, unless brackets are open or an operand is due.
  void skip(bool lines_too = false) {
    while (at_ < text_.size()) {
      if (text_[at_] == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (text_[at_] == ' ' || text_[at_] == '\t' || text_[at_] == '\r' ||
                 (text_[at_] == '\n' && (lines_too || open_ > 0))) {
        ++at_;
      } else {
        break;
      }
    }
  }

  bool take(std::string_view sign) {
    skip();
    const bool is_there = text_.substr(at_).starts_with(sign);
    at_ += is_there ? sign.size() : 0;
    return is_there;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) {
      fail(fmt::format("'{}' is missing", sign));
    }
  }

  std::string take_name() {
    skip();
    const std::size_t first = at_;
    while (at_ < text_.size() && is_in_name(text_[at_]) &&
           std::isdigit(static_cast<unsigned char>(text_[first])) == 0) {
      ++at_;
    }
    return std::string(text_.substr(first, at_ - first));
  }

  int field_named(const std::string& name) const {
    const auto place = std::ranges::find(*fields_, name);
    return place == fields_->end() ? -1 : static_cast<int>(place - fields_->begin());
  }

  int add_node(const Node& node) {
    std::vector<Node>& nodes = found_.nodes;
    const auto same = std::ranges::find_if(nodes, [&](const Node& other) {
      return other == node && std::signbit(other.value) == std::signbit(node.value);
    });
    if (same != nodes.end()) {
      return static_cast<int>(same - nodes.begin());
    }
    if (nodes.size() == most_nodes) {
      fail(fmt::format("it has more than {} operations", most_nodes));
    }
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  }

  int constant(double value) {
    if (!std::isfinite(value)) {
      fail("the number before this is not finite");
    }
    return add_node({.value = value});
  }

  int apply(Operator operation, int one, int other = 0, int third = 0) {
    const Node first = found_.nodes[one];
    const Node second = found_.nodes[operands_of(operation) > 1 ? other : one];
    if (first.operation == number && second.operation == number) {
      if (const std::optional<double> value = folded(operation, first.value, second.value)) {
        return constant(*value);
      }
    }
    if (operation == pow && second.operation == number &&
        (second.value == 2 || second.value == 3 || second.value == 4)) {
      const int square = apply(multiply, one, one);
      return second.value == 2 ? square : apply(multiply, square, second.value == 3 ? one : square);
    }
    return add_node({operation, {one, other, third}});
  }

  void statement() {
    const std::size_t start = at_;
    std::string name = take_name();
    if (name.empty() || take("==") || !take("=")) {
      at_ = start;
      name = fields_->front();
    }
    const int value = comparison();
    if (!take(";") && !take("\n") && at_ < text_.size()) {
      fail("an operator is missing");
    }
    if (const int field = field_named(name); field < 0) {
      variables_[name] = value;
    } else if (found_.changes[field]) {
      at_ = start;
      fail(fmt::format("{} has its next value already", name));
    } else {
      found_.changes[field] = true;
      found_.results[field] = value;
    }
  }

  int comparison() {
    const int left = sum();
    for (const Named& sign : std::array<Named, 6>{
             {{"<=", at_most}, {">=", at_most}, {"==", equal}, {"!=", unequal}, {"<", less}, {">", less}}}) {
      if (take(sign.name)) {
        const int right = sum();
        return sign.name[0] == '>' ? apply(sign.operation, right, left) : apply(sign.operation, left, right);
      }
    }
    return left;
  }

  int sum() {
    int value = product();
    for (bool adds = false; (adds = take("+")) || take("-");) {
      value = apply(adds ? add : subtract, value, product());
    }
    return value;
  }

  int product() {
    int value = factor();
    for (bool multiplies = false; (multiplies = take("*")) || take("/");) {
      value = apply(multiplies ? multiply : divide, value, factor());
    }
    return value;
  }

  int factor() {
    if (++depth_ > most_depth) {
      fail("it is nested too deeply");
    }
    skip(true);
    int value = take("-") ? apply(negate, factor()) : take("+") ? factor() : primary();
    if (take("**") || take("^")) {
      value = apply(pow, value, factor());
    }
    --depth_;
    return value;
  }

  int primary() {
    if (take("(")) {
      ++open_;
      const int value = comparison();
      expect(")");
      --open_;
      return value;
    }
    const std::size_t start = at_;
    if (const std::string name = take_name(); !name.empty()) {
      return named(name, start);
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc()) {
      fail("a number, a name or a bracket is missing");
    }
    at_ = end - text_.data();
    return constant(value);
  }

  int named(const std::string& name, std::size_t start) {
    if (const int field = field_named(name); field >= 0) {
      return neighbour_of(field);
    }
    if (const auto known = variables_.find(name); known != variables_.end()) {
      if (take("[")) {
        fail(fmt::format("{} is no field, and has no neighbours", name));
      }
      return known->second;
    }
    if (name.size() == 1 && name[0] >= 'i' && name[0] < 'i' + found_.dimensions) {
      return add_node({index, {}, name[0] - 'i'});
    }
    if (name == "step" || name == "pi") {
      return name == "pi" ? constant(std::numbers::pi) : add_node({step});
    }
    std::vector<std::string> names = *fields_;
    for (const Named& function : functions) {
      if (function.name == name) {
        return call(function.operation);
      }
      names.emplace_back(function.name);
    }
    std::ranges::transform(variables_, std::back_inserter(names),
                           [](const auto& variable) { return variable.first; });
    at_ = start;
    fail(fmt::format("'{}' is not known, and the first field is {}{}", name, fields_->front(),
                     io::did_you_mean(io::nearest(name, names))));
  }

  int call(Operator operation) {
    std::array<int, 3> operands{};
    ++open_;
    for (int operand = 0; operand < operands_of(operation); ++operand) {
      expect(operand == 0 ? "(" : ",");
      operands[operand] = comparison();
    }
    expect(")");
    --open_;
    return apply(operation, operands[0], operands[1], operands[2]);
  }

  /// `u[0,1]`, `u[i,j+1]` or `u(0,1)`.
  int neighbour_of(int field) {
    Node node{neighbour, {}, field};
    const std::string_view closing = take("[") ? "]" : take("(") ? ")" : "";
    for (int axis = 0; axis < found_.dimensions && !closing.empty(); ++axis) {
      node.operands[axis] = offset(axis);
      int& radius = found_.radius[pass_axis(found_.dimensions, axis)];
      radius = std::max(radius, std::abs(node.operands[axis]));
      if (!take(axis + 1 < found_.dimensions ? "," : closing)) {
        fail(fmt::format("the array has {} {}, and a neighbour needs one whole offset for each",
                         found_.dimensions, found_.dimensions == 1 ? "axis" : "axes"));
      }
    }
    return add_node(node);
  }

  int offset(int axis) {
    const bool has_index = take(std::string(1, static_cast<char>('i' + axis)));
    const int sign = take("-") ? -1 : take("+") || !has_index ? 1 : 0;
    skip();
    int size = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), size);
    if (sign != 0 && (error != std::errc() || size < 0 || size > most_stencil_radius)) {
      fail(fmt::format("an offset is a whole number from -{0} to {0}", most_stencil_radius));
    }
    at_ = sign != 0 ? end - text_.data() : at_;
    return sign * size;
  }

  std::string_view text_;
  const std::vector<std::string>* fields_;
  Expression found_;
  std::map<std::string, int> variables_;
  std::size_t at_ = 0;
  int open_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const std::vector<std::string>& fields, int dimensions) {
  if (dimensions < 1 || dimensions > 3) {
    throw InputError(fmt::format("a stencil takes arrays with one to three axes, not {}", dimensions));
  }
  if (fields.empty() || fields.size() > most_stencil_fields) {
    throw InputError(
        fmt::format("a stencil takes one to {} fields, not {}", most_stencil_fields, fields.size()));
  }
  for (const std::string& name : fields) {
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !std::ranges::all_of(name, is_in_name) || std::ranges::count(fields, name) > 1) {
      throw InputError(fmt::format(
          "{} cannot name a field: each needs a word of its own, of letters, digits and _", io::quote(name)));
    }
  }
  return Parser(text, fields, dimensions).parse();
}

}  // namespace headrace::flow
