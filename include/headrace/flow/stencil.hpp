// A rule that gives each cell its next value from its neighbourhood, repeated over arrays.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/transfer.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::flow {

inline constexpr int most_stencil_radius = 6;
inline constexpr int most_stencil_fields = 8;

enum class Edge : std::uint8_t {
  periodic,
  fixed,       ///< The cells within the stencil's radius of the edge keep their values.
  reflecting,  ///< Beyond the edge is the array's mirror image, as with NumPy's `symmetric` padding.
};

template <class T>
struct StencilRow;
template <class T>
struct StencilPass;

/// A rule that is ready to run, from `parse_stencil`, or from a functor by kernel/stencil.hpp.
template <class T>
struct Stencil {
  std::vector<std::string> fields{};
  std::vector<bool> changes{};  ///< For each field.
  std::vector<int> radius{};    ///< For each axis.
  std::string text{};           ///< Empty for a functor.

  std::function<void(const StencilRow<T>&)> on_cpu{};
  /// Empty if it has no code for a GPU.
  std::function<void(GpuExecutor&, const StencilPass<T>&)> on_gpu{};
};

/// From text such as `0.25 * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1])`: see docs/flow/stencil.md. Throws
/// InputError, with the place, for a mistake. For float and double.
template <class T>
Stencil<T> parse_stencil(std::string_view text, const std::vector<std::string>& fields, int dimensions);

/// Arrays of one shape, with one to three axes of which the last is the fastest.
template <class T>
struct StencilFields {
  std::vector<std::int64_t> shape;
  std::vector<View<T>> arrays;
  Memory memory = Memory::host;
};

struct StencilOptions {
  std::int64_t steps = 1;
  std::vector<Edge> edges{Edge::fixed};  ///< One for all axes, or one for each.
  /// The indices of cells whose values are recorded.
  std::vector<std::vector<std::int64_t>> probes{};
  std::int64_t probe_every = 1;
  /// Under `gpu+cpu`, the CPU's share of the first axis. By default it follows their measured speeds.
  std::optional<double> cpu_share{};
  RunOptions run{};
};

struct StencilReport : RunReport {
  int steps_per_pass = 0;
  double cpu_share = 0;  ///< Under `gpu+cpu`.
  Table probes{};
};

/// Replaces the arrays by their values after the steps. Throws BlowUp, and leaves the arrays alone, if they
/// were finite and cease to be.
template <class T>
StencilReport stencil(Context& context, const Stencil<T>& rule, const StencilFields<T>& fields,
                      const StencilOptions& options = {});

/// A curve for one axis, and a map for two or for the middle plane of three. The array is on the host.
template <class T>
io::Figure draw_array(CpuExecutor& cpu, const std::vector<std::int64_t>& shape, View<const T> values,
                      const std::string& title);

/// For a functor, the ranks other than 0 call this in place of `assist`.
template <class T>
void assist(Context& context, const Stencil<T>& rule);

}  // namespace headrace::flow
