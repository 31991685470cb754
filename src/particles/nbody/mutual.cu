// Each pair once, without atomics. A block takes two tiles of 2,048 bodies. Of the first a thread keeps eight
// in registers. The second is in shared memory, and goes by each warp 32 at a time: the bodies' sums pass
// from lane to lane, and are home after 32 turns. That is 17 instructions for two pulls. Each block writes
// both tiles' sums to places of its own, which are then added up in a fixed order.
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/warp.cuh"
#include "particles/nbody/gravity.hpp"

namespace headrace::particles {
namespace {

constexpr int threads = 256;
constexpr int each = 8;
constexpr int tile = threads * each;
constexpr int warps = threads / kernel::warp_size;
static_assert(tile == Sources<float>::padding);

struct Band {
  Sources<float> bodies;
  float squared_softening;
  int tiles;
  int first_distance;  ///< Between the two tiles of a block, going around.
  float3* sums;        ///< For each distance, those of all first tiles and then of all second.
};

__device__ float4 body_at(const Sources<float>& bodies, int body) {
  return {bodies.positions[0][body], bodies.positions[1][body], bodies.positions[2][body],
          bodies.masses[body]};
}

__device__ void pull_each_other(const float4& own, float3& on_own, const float4& other, float3& on_other,
                                float squared_softening) {
  const float3 to{other.x - own.x, other.y - own.y, other.z - own.z};
  float per_length = to.z * to.z + (to.y * to.y + (to.x * to.x + squared_softening));
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(per_length));
#else
  per_length = 1 / std::sqrt(per_length);
#endif
  const float per_cube = per_length * per_length * per_length;
  const float forth = other.w * per_cube;
  const float back = own.w * per_cube;
  on_own = {on_own.x + forth * to.x, on_own.y + forth * to.y, on_own.z + forth * to.z};
  on_other = {on_other.x - back * to.x, on_other.y - back * to.y, on_other.z - back * to.z};
}

__global__ void __launch_bounds__(threads, 2) mutual_kernel(Band band) {
  auto* const others = kernel::shared_memory<float4>();
  auto* const on_others = kernel::shared_memory<float3>(tile * sizeof(float4));
  const int slot = static_cast<int>(blockIdx.x) / band.tiles;
  const int first_tile = static_cast<int>(blockIdx.x) % band.tiles;
  const int second_tile = (first_tile + band.first_distance + slot) % band.tiles;
  const int thread = kernel::this_thread();
  const int lane = kernel::this_lane();
  std::array<float4, each> own;
  std::array<float3, each> on_own{};
#pragma unroll
  for (int member = 0; member < each; ++member) {
    own[member] = body_at(band.bodies, first_tile * tile + member * threads + thread);
    others[member * threads + thread] = body_at(band.bodies, second_tile * tile + member * threads + thread);
    on_others[member * threads + thread] = {};
  }
  for (int turn = 0; turn < tile / kernel::warp_size; ++turn) {
    // The warps are at different eighths of the tile, and move on together.
    if (turn % each == 0) {
      __syncthreads();
    }
    const int first = ((kernel::this_warp() + turn / each) % warps * each + turn % each) * kernel::warp_size;
    float3 sum = on_others[first + lane];
#pragma unroll 4
    for (int shift = 0; shift < kernel::warp_size; ++shift) {
      const float4 other = others[first + ((lane + shift) & (kernel::warp_size - 1))];
#pragma unroll
      for (int member = 0; member < each; ++member) {
        pull_each_other(own[member], on_own[member], other, sum, band.squared_softening);
      }
      sum = {__shfl_sync(kernel::all_lanes, sum.x, lane + 1), __shfl_sync(kernel::all_lanes, sum.y, lane + 1),
             __shfl_sync(kernel::all_lanes, sum.z, lane + 1)};
    }
    on_others[first + lane] = sum;
  }
  __syncthreads();
  // A tile meets itself, and the one across from it, from both sides.
  const bool is_met_twice = 2 * (band.first_distance + slot) % band.tiles == 0;
  float3* const sums = band.sums + std::int64_t{2} * slot * band.tiles * tile + thread;
#pragma unroll
  for (int member = 0; member < each; ++member) {
    sums[first_tile * tile + member * threads] = on_own[member];
    sums[std::int64_t{band.tiles + second_tile} * tile + member * threads] =
        is_met_twice ? float3{} : on_others[member * threads + thread];
  }
}

}  // namespace

void pull_mutually(GpuExecutor& gpu, const GravityJob<float>& job) {
  const int tiles = ceil_div(job.count, tile);
  const std::int64_t padded = std::int64_t{tiles} * tile;
  const int distances = tiles / 2 + 1;
  const std::int64_t room = std::min(std::int64_t{1} << 30, gpu.available_memory() / 2);
  const auto at_once =
      static_cast<int>(std::clamp<std::int64_t>(room / (2 * padded * sizeof(float3)), 1, distances));
  Buffer<float3> buffer(gpu, 2 * at_once * padded);
  float3* const sums = buffer.data();
  for (int first = 0; first < distances; first += at_once) {
    const int count = std::min(at_once, distances - first);
    kernel::launch(gpu, mutual_kernel,
                   {std::int64_t{count} * tiles, threads, tile * (sizeof(float4) + sizeof(float3))},
                   Band{job.bodies, job.squared_softening, tiles, first, sums});
    kernel::for_each(gpu, job.count, [=] HEADRACE_KERNEL(std::int64_t body) {
      Vector total = first > 0 ? job.accelerations[body] : Vector();
      for (int part = 0; part < 2 * count; ++part) {
        const float3 sum = sums[part * padded + body];
        total += {sum.x, sum.y, sum.z};
      }
      job.accelerations[body] = total;
    });
  }
}

}  // namespace headrace::particles
