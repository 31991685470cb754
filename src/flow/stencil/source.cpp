#include <fmt/format.h>

#include <string_view>

#include "flow/stencil/compiler.hpp"

namespace headrace::flow {
namespace {

/// kernel/stencil_pass.hpp and kernel/stencil_march.cuh.
constexpr std::string_view headers =
#include "flow_stencil_headers.inc"
    ;

std::string_view pattern_of(Operator operation) {
  constexpr std::array<std::string_view, 21> patterns{"-v{0}",
                                                      "fabs(v{0})",
                                                      "sqrt(v{0})",
                                                      "floor(v{0})",
                                                      "exp(v{0})",
                                                      "log(v{0})",
                                                      "sin(v{0})",
                                                      "cos(v{0})",
                                                      "tanh(v{0})",
                                                      "v{0} + v{1}",
                                                      "v{0} - v{1}",
                                                      "v{0} * v{1}",
                                                      "v{0} / v{1}",
                                                      "v{1} < v{0} || v{1} != v{1} ? v{1} : v{0}",
                                                      "v{1} > v{0} || v{1} != v{1} ? v{1} : v{0}",
                                                      "T(v{0} < v{1})",
                                                      "T(v{0} <= v{1})",
                                                      "T(v{0} == v{1})",
                                                      "T(v{0} != v{1})",
                                                      "pow(v{0}, v{1})",
                                                      "v{0} != 0 ? v{1} : v{2}"};
  return patterns[static_cast<int>(operation) - static_cast<int>(Operator::negate)];
}

std::string text_of(const Node& node) {
  const auto [first, second, third] = node.operands;
  switch (node.operation) {
    case Operator::number:
      return fmt::format("T({:.17e})", node.value);
    case Operator::neighbour:
      return fmt::format("around({}, {}, {}, {})", node.which, first, second, third);
    case Operator::index:
      return fmt::format("T(around.index({}))", node.which);
    case Operator::step:
      return "T(around.step())";
    default:
      return fmt::format(fmt::runtime(pattern_of(node.operation)), first, second, third);
  }
}

}  // namespace

std::string source_of(const Expression& expression, bool in_double) {
  std::string body;
  for (std::size_t node = 0; node < expression.nodes.size(); ++node) {
    body += fmt::format("    const T v{} = {};\n", node, text_of(expression.nodes[node]));
  }
  for (std::size_t field = 0; field < expression.results.size(); ++field) {
    body += fmt::format("    next[{}] = v{};\n", field, expression.results[field]);
  }
  return fmt::format(R"({0}
using T = {1};
using namespace headrace::flow;
struct Rule {{
  template <class Around>
  __device__ __forceinline__ void operator()(const Around& around, T* next) const {{
{2}  }}
}};
extern "C" __global__ void __launch_bounds__({3}) stencil(const __grid_constant__ StencilPass<T> pass, MarchTiles tiles) {{
  extern __shared__ __align__(16) T shared[];
  march<T, {4}, {5}, {6}>(Rule(), pass, tiles, shared);
}}
)",
                     headers, in_double ? "double" : "float", body, expression.radius[1] > 0 ? 512 : 128,
                     expression.dimensions, expression.results.size(), fmt::join(expression.radius, ", "));
}

}  // namespace headrace::flow
