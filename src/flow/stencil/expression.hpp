// A stencil's text as a list of operations.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::flow {

enum class Operator : std::uint8_t {
  // Without operands.
  number,
  neighbour,
  index,
  step,
  // With one.
  negate,
  abs,
  sqrt,
  floor,
  exp,
  log,
  sin,
  cos,
  tanh,
  // With two. A comparison gives 1 or 0.
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  less,
  at_most,
  equal,
  unequal,
  pow,
  // With three.
  where,
};

inline int operands_of(Operator operation) {
  return operation < Operator::negate  ? 0
         : operation < Operator::add   ? 1
         : operation < Operator::where ? 2
                                       : 3;
}

struct Node {
  Operator operation = Operator::number;
  /// Earlier nodes. For a neighbour they are its offsets, along the array's axes.
  std::array<int, 3> operands{};
  int which = 0;  ///< A neighbour's field, or an index's axis.
  double value = 0;

  bool operator==(const Node&) const = default;
};

struct Expression {
  int dimensions = 0;
  std::vector<Node> nodes{};
  std::vector<int> results{};   ///< For each field, the node of its next value.
  std::vector<bool> changes{};  ///< For each field.
  std::array<int, 3> radius{};  ///< Along the axes of a pass.
};

Expression parse_expression(std::string_view text, const std::vector<std::string>& fields, int dimensions);

}  // namespace headrace::flow
