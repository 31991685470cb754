#include "flow/stencil/interpreter.hpp"

#include <algorithm>
#include <numeric>

#include "headrace/core/error.hpp"

#include "flow/stencil/operations.hpp"

namespace headrace::flow {
namespace {

/// Bytes of stack for the values between operations. Most rules need two or three pieces of it.
constexpr int room_bytes = 128 * 1024;
constexpr int longest_piece_bytes = 2048;

enum class Home : std::uint8_t { constant, neighbour, room, result };

struct Place {
  Home home = Home::constant;
  int number = 0;  ///< Of the constant, the line, the piece or the field.
  int shift = 0;   ///< Along a neighbour's line.

  bool operator==(const Place&) const = default;
};

struct Instruction {
  Operator operation = Operator::number;  ///< That is a copy.
  int axis = 0;
  std::vector<Place> operands = std::vector<Place>(2);
  Place result{};
};

template <class T>
class Program {
 public:
  explicit Program(const Expression& expression) : operate_(std::get<Operate<T>>(operations())) {
    const std::vector<Node>& nodes = expression.nodes;
    std::vector<int> uses(nodes.size());
    for (const int result : expression.results) {
      ++uses[result];
    }
    for (std::size_t node = nodes.size(); node-- > 0;) {
      for (int operand = 0; uses[node] > 0 && operand < operands_of(nodes[node].operation); ++operand) {
        ++uses[nodes[node].operands[operand]];
      }
    }
    std::vector<Place> places(nodes.size());
    for (int node = 0; node < std::ssize(nodes); ++node) {
      if (uses[node] > 0) {
        places[node] = add(expression, node, places, uses);
      }
    }
    for (int field = 0; field < std::ssize(expression.results); ++field) {
      if (const Place place = places[expression.results[field]];
          place.home != Home::result || place.number != field) {
        instructions_.push_back({.operands = {place, {}}, .result = {Home::result, field}});
      }
    }
    const int bytes = std::min(longest_piece_bytes, room_bytes / std::max(pieces_, 1));
    piece_ = bytes / static_cast<int>(sizeof(T)) / stencil_overrun * stencil_overrun;
    if (piece_ == 0) {
      throw InputError("the expression keeps too many values at once");
    }
  }

  void operator()(const StencilRow<T>& row) const {
    alignas(64) T room[room_bytes / sizeof(T)];
    Source<T> sources[most_terms];
    for (int first = 0; first < row.count; first += piece_) {
      const int count = std::min(piece_, row.count - first);
      const auto source_of = [&](const Place& place) -> Source<T> {
        switch (place.home) {
          case Home::constant:
            return {constants_.data() + place.number * stencil_overrun, 0};
          case Home::neighbour:
            return {row.around[place.number] + first + place.shift, -1};
          default:
            return {place.home == Home::room ? room + place.number * piece_ : row.next[place.number] + first,
                    -1};
        }
      };
      for (const Instruction& instruction : instructions_) {
        std::ranges::transform(instruction.operands, sources, source_of);
        T* const results = const_cast<T*>(source_of(instruction.result).values);
        if (operands_of(instruction.operation) > 0) {
          operate_(instruction.operation, {sources, instruction.operands.size()}, results, count);
        } else if (instruction.operation == Operator::number && sources[0].mask != 0) {
          std::copy_n(sources[0].values, count, results);
        } else if (instruction.operation == Operator::index && instruction.axis == 0) {
          std::iota(results, results + count, row.place[0] + first);
        } else {
          std::fill_n(results, count,
                      instruction.operation == Operator::number  ? *sources[0].values
                      : instruction.operation == Operator::index ? static_cast<T>(row.place[instruction.axis])
                                                                 : static_cast<T>(row.step));
        }
      }
    }
  }

 private:
  Place add(const Expression& expression, int number, const std::vector<Place>& places,
            std::vector<int>& uses) {
    const Node& node = expression.nodes[number];
    if (node.operation == Operator::number) {
      constants_.insert(constants_.end(), stencil_overrun, static_cast<T>(node.value));
      return {Home::constant, static_cast<int>(constants_.size()) / stencil_overrun - 1};
    }
    if (node.operation == Operator::neighbour) {
      std::array<int, 3> offsets{};
      for (int axis = 0; axis < expression.dimensions; ++axis) {
        offsets[pass_axis(expression.dimensions, axis)] = node.operands[axis];
      }
      const auto [columns, rows, planes] = expression.radius;
      return {Home::neighbour,
              (node.which * (2 * planes + 1) + planes + offsets[2]) * (2 * rows + 1) + rows + offsets[1],
              offsets[0]};
    }
    Instruction instruction{node.operation, pass_axis(expression.dimensions, node.which)};
    instruction.operands.resize(std::max(operands_of(node.operation), 2));
    for (int operand = 0; operand < operands_of(node.operation); ++operand) {
      const Place place = instruction.operands[operand] = places[node.operands[operand]];
      if (--uses[node.operands[operand]] == 0 && place.home == Home::room) {
        spare_.push_back(place.number);
      }
    }
    if (node.operation == Operator::multiply && instruction.operands[0].home == Home::constant &&
        uses[node.operands[1]] == 0) {
      std::swap(instruction.operands[0], instruction.operands[1]);
      join_last_sum(instruction);
    } else if ((node.operation == Operator::add || node.operation == Operator::multiply) &&
               uses[node.operands[0]] == 0 && node.operands[0] != node.operands[1]) {
      join_last_sum(instruction);
    }
    if (const auto field = std::ranges::find(expression.results, number); field != expression.results.end()) {
      instruction.result = {Home::result, static_cast<int>(field - expression.results.begin())};
    } else if (spare_.empty()) {
      instruction.result = {Home::room, pieces_++};
    } else {
      instruction.result = {Home::room, spare_.back()};
      spare_.pop_back();
    }
    return instructions_.emplace_back(instruction).result;
  }

  /// If the first operand is the last instruction's sum, which nothing else needs, it need not be stored:
  /// the sum takes one more term, or a constant factor.
  void join_last_sum(Instruction& next) {
    const bool is_factor = next.operation == Operator::multiply;
    if (next.operands[0].home != Home::room || is_factor != (next.operands[1].home == Home::constant)) {
      return;
    }
    Instruction joined = instructions_.back();
    if (joined.operation == Operator::add && joined.result == next.operands[0] &&
        joined.operands.size() < most_terms &&
        std::ranges::count(joined.operands, Home::constant, &Place::home) == 0) {
      joined.operands.push_back(next.operands[1]);
      next = joined;
      instructions_.pop_back();
    }
  }

  Operate<T> operate_;
  std::vector<T> constants_ =
      std::vector<T>(stencil_overrun);  ///< The first is for operands that are not used.
  std::vector<Instruction> instructions_;
  std::vector<int> spare_;
  int pieces_ = 0;
  int piece_ = 0;
};

}  // namespace

template <class T>
std::function<void(const StencilRow<T>&)> interpret(const Expression& expression) {
  return Program<T>(expression);
}

template std::function<void(const StencilRow<float>&)> interpret(const Expression&);
template std::function<void(const StencilRow<double>&)> interpret(const Expression&);

}  // namespace headrace::flow
