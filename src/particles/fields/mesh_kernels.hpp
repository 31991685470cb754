// The steps of smooth particle-mesh Ewald (Essmann et al. 1995) on either side of the transforms.
#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

inline constexpr int usual_order = 5;
inline constexpr int high_order = 8;

template <class T>
struct MeshJob {
  enum class Step : std::uint8_t { weigh, spread, convolve, gather };
  /// A GPU adds the charges up as integers.
  using Count = std::conditional_t<std::is_same_v<T, float>, std::int32_t, std::int64_t>;

  Step step;
  Pass pass;
  const double* charges;
  int order;
  std::array<int, 3> points;  ///< The first axis runs fastest.
  Basis duals;
  double volume;
  double alpha;
  std::array<const double*, 3> moduli;  ///< The inverse squares of the splines' transforms.
  T* mesh;
  Count* counts;
  /// `weigh` fills them: for each wave with no negative number, those of the waves (+, +, +), (-, +, +), (+,
  /// -, +) and (-, -, +).
  std::array<T, 4>* weights;

  HEADRACE_HOST_DEVICE int size() const { return points[0] * points[1] * points[2]; }
  HEADRACE_HOST_DEVICE int half(int axis) const { return points[axis] / 2 + 1; }
  HEADRACE_HOST_DEVICE int waves() const { return half(0) * half(1) * half(2); }
};

Kernels<MeshJob> mesh_kernels(CpuExecutor& cpu);
Kernels<MeshJob> mesh_kernels(GpuExecutor& gpu);

}  // namespace headrace::particles
