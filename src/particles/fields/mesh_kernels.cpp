// On a GPU an atom has a thread for each point that it touches along x, so neighbouring threads add to and
// read from neighbouring words. On the CPU a task owns a plane of the mesh, and takes the atoms that touch it
// in a fixed order.
#include "particles/fields/mesh_kernels.hpp"

#include <numbers>
#include <numeric>
#include <vector>

#include "headrace/core/buffer.hpp"

#define HEADRACE_LANES_FILE "particles/fields/mesh_kernels.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

/// An atom's weights on `Order` points of one axis, and their slopes.
template <class T, int Order>
struct Spline {
  int first;
  std::array<T, Order> weights;
  std::array<T, Order> slopes;

  HEADRACE_LANES_INLINE void set(double share, int points) {
    const double place = (share - std::floor(share)) * points;
    first = std::min(static_cast<int>(place), points - 1);
    const auto within = static_cast<T>(place - first);
    weights = {1};
    HEADRACE_LANES_UNROLL
    for (int degree = 1; degree < Order; ++degree) {
      HEADRACE_LANES_UNROLL
      for (int point = Order - 1; point >= 0; --point) {
        if (point <= degree) {
          const T before = point > 0 ? weights[point > 0 ? point - 1 : 0] : 0;
          slopes[point] = before - weights[point];
          weights[point] = ((within + (degree - point)) * before + ((point + 1) - within) * weights[point]) *
                           (T{1} / degree);
        }
      }
    }
  }

  HEADRACE_LANES_INLINE int point(int number, int points) const {
    return first + number - (first + number < points ? 0 : points);
  }
};

template <class T, int Order>
struct Footprint {
  int atom;
  T charge;
  std::array<Spline<T, Order>, 3> along;

  HEADRACE_LANES_INLINE void set(const MeshJob<T>& job, int row) {
    atom = job.pass.rows.images[job.pass.rows.own[row]].atom;
    charge = static_cast<T>(job.charges[atom]);
    const Vector share = project(job.duals, job.pass.positions[atom]);
    along[0].set(share.x, job.points[0]);
    along[1].set(share.y, job.points[1]);
    along[2].set(share.z, job.points[2]);
  }

  HEADRACE_LANES_INLINE int line(const MeshJob<T>& job, int y, int z) const {
    return (along[2].point(z, job.points[2]) * job.points[1] + along[1].point(y, job.points[1])) *
           job.points[0];
  }

  /// `slope` is that of the potential, in steps of the mesh.
  HEADRACE_LANES_INLINE void push(const MeshJob<T>& job, const Vector& slope) const {
    const Vector by_shares{slope.x * job.points[0], slope.y * job.points[1], slope.z * job.points[2]};
    job.pass.forces.add(atom, -static_cast<double>(charge) * combine(job.duals, by_shares));
  }
};

#ifdef HEADRACE_COMPILING_FOR_GPU

/// An index that varies would put the array in local memory.
template <class T, std::size_t Order>
HEADRACE_LANES_INLINE T choose_from(const std::array<T, Order>& values, int place) {
  T chosen = values[0];
  HEADRACE_LANES_UNROLL
  for (int each = 1; each < static_cast<int>(Order); ++each) {
    chosen = each == place ? values[each] : chosen;
  }
  return chosen;
}

template <class T, int Order>
void spread(GpuExecutor& gpu, const MeshJob<T>& job) {
  // A point holds up to 28 protons' worth.
  constexpr T scale = std::is_same_v<T, float> ? 0x1p22 : 0x1p50;
  kernel::for_each(gpu, std::int64_t{job.pass.rows.count} * Order, [=] HEADRACE_KERNEL(std::int64_t item) {
    if (job.pass.forces.is_halted()) {
      return;
    }
    Footprint<T, Order> foot;
    foot.set(job, static_cast<int>(item / Order));
    const auto x = static_cast<int>(item % Order);
    auto* const counts = job.counts + foot.along[0].point(x, job.points[0]);
    const T amount = foot.charge * scale * choose_from(foot.along[0].weights, x);
    HEADRACE_LANES_UNROLL
    for (int z = 0; z < Order; ++z) {
      HEADRACE_LANES_UNROLL
      for (int y = 0; y < Order; ++y) {
        kernel::atomic_add(counts[foot.line(job, y, z)],
                           static_cast<typename MeshJob<T>::Count>(
                               std::rint(amount * foot.along[2].weights[z] * foot.along[1].weights[y])));
      }
    }
  });
  kernel::for_each(gpu, job.size(), [=] HEADRACE_KERNEL(std::int64_t point) {
    job.mesh[point] = static_cast<T>(job.counts[point]) * (1 / scale);
    job.counts[point] = 0;
  });
}

template <class T, int Order>
void gather(GpuExecutor& gpu, const MeshJob<T>& job) {
  kernel::for_each(gpu, std::int64_t{job.pass.rows.count} * Order, [=] HEADRACE_KERNEL(std::int64_t item) {
    if (job.pass.forces.is_halted()) {
      return;
    }
    Footprint<T, Order> foot;
    foot.set(job, static_cast<int>(item / Order));
    const auto x = static_cast<int>(item % Order);
    const T* const mesh = job.mesh + foot.along[0].point(x, job.points[0]);
    Triple<T> sum = Triple<T>::zero();
    HEADRACE_LANES_UNROLL
    for (int z = 0; z < Order; ++z) {
      T value = 0;
      T slope = 0;
      HEADRACE_LANES_UNROLL
      for (int y = 0; y < Order; ++y) {
        value += mesh[foot.line(job, y, z)] * foot.along[1].weights[y];
        slope += mesh[foot.line(job, y, z)] * foot.along[1].slopes[y];
      }
      sum = sum + Triple<T>{value * foot.along[2].weights[z], slope * foot.along[2].weights[z],
                            value * foot.along[2].slopes[z]};
    }
    const T weight = choose_from(foot.along[0].weights, x);
    foot.push(job, {sum.x * choose_from(foot.along[0].slopes, x), sum.y * weight, sum.z * weight});
  });
}

#else

/// The points of a footprint along x, as whole vectors.
template <class T, int Order>
struct Run {
  static constexpr int vectors = ceil_div(Order, lane_count<T>);
  static constexpr int padded = vectors * lane_count<T>;

  std::array<T, padded> values{};

  Run() = default;
  HEADRACE_LANES_INLINE explicit Run(const std::array<T, Order>& first) {
    std::copy_n(first.data(), Order, values.data());
  }
  HEADRACE_LANES_INLINE Lanes<T> operator[](int vector) const {
    return load(values.data() + vector * lane_count<T>);
  }
};

/// Its lines have room for a footprint to run past their end, which is then folded back.
template <class T, int Order>
void fill_plane(const MeshJob<T>& job, int plane, const Footprint<T, Order>* feet,
                const std::vector<int>& starts, const std::vector<int>& rows) {
  using Points = Run<T, Order>;
  const auto [width, height, depth] = job.points;
  const int pitch = width + Points::padded;
  std::vector<T> lines(static_cast<std::size_t>(pitch) * height);
  for (int z = 0; z < Order; ++z) {
    const int from = (plane - z + depth) % depth;
    for (int place = starts[from]; place < starts[from + 1]; ++place) {
      const Footprint<T, Order>& foot = feet[rows[place]];
      const Points weights(foot.along[0].weights);
      for (int vector = 0; vector < Points::vectors; ++vector) {
        const Lanes<T> amounts = weights[vector] * (foot.charge * foot.along[2].weights[z]);
        for (int y = 0; y < Order; ++y) {
          T* const points = lines.data() + foot.along[1].point(y, height) * pitch + foot.along[0].first +
                            vector * lane_count<T>;
          store(points, load(points) + amounts * foot.along[1].weights[y]);
        }
      }
    }
  }
  for (int y = 0; y < height; ++y) {
    T* const line = lines.data() + y * pitch;
    std::transform(line, line + Order, line + width, line, std::plus());
    std::copy_n(line, width, job.mesh + (plane * height + y) * width);
  }
}

template <class T, int Order>
void spread(CpuExecutor& cpu, const MeshJob<T>& job) {
  const int count = job.pass.rows.count;
  Buffer<Footprint<T, Order>> room(cpu, count);
  Footprint<T, Order>* const feet = room.data();
  std::vector<int> planes(count);
  for_crews<T, 1>(cpu, count, 64, [&](int row, const auto& /*crew*/) {
    feet[row].set(job, row);
    planes[row] = feet[row].along[2].first;
  });
  std::vector<int> starts(job.points[2] + 2);
  for (const int plane : planes) {
    ++starts[plane + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> rows(count);
  for (int row = 0; row < count; ++row) {
    rows[starts[planes[row] + 1]++] = row;
  }
  for_crews<T, 1>(cpu, job.points[2], 64 * count / job.points[2],
                  [&](int plane, const auto& /*crew*/) { fill_plane(job, plane, feet, starts, rows); });
}

template <class T, int Order>
HEADRACE_LANES_INLINE void gather_row(const MeshJob<T>& job, int row, const Crew<T, 1>& crew) {
  using Points = Run<T, Order>;
  Footprint<T, Order> foot;
  foot.set(job, row);
  const Points weights(foot.along[0].weights);
  const Points slopes(foot.along[0].slopes);
  const int first = foot.along[0].first;
  // What a vector reads of the next line has no weight, and the mesh has room after the last.
  const bool wraps = first + Order > job.points[0];
  const Lanes<T> last = static_cast<T>(job.points[0] - first);
  Triple<T> total = Triple<T>::zero();
  for (int offset = 0, vector = 0; vector < Points::vectors; ++vector, offset += lane_count<T>) {
    Triple<T> sum = Triple<T>::zero();
    const Truths<T> is_within = counting_from<T>(offset) < last;
    for (int z = 0; z < Order; ++z) {
      Lanes<T> value = T{0};
      Lanes<T> slope = T{0};
      for (int y = 0; y < Order; ++y) {
        const T* const points = job.mesh + foot.line(job, y, z) + first + offset;
        const Lanes<T> potential =
            wraps ? select(is_within, load(points), load(points - job.points[0])) : load(points);
        value = value + potential * foot.along[1].weights[y];
        slope = slope + potential * foot.along[1].slopes[y];
      }
      sum = sum + Triple<T>{value * foot.along[2].weights[z], slope * foot.along[2].weights[z],
                            value * foot.along[2].slopes[z]};
    }
    total = total + Triple<T>{sum.x * slopes[vector], sum.y * weights[vector], sum.z * weights[vector]};
  }
  foot.push(job, sum_of(crew, total));
}

template <class T, int Order>
void gather(CpuExecutor& cpu, const MeshJob<T>& job) {
  for_crews<T, 1>(cpu, job.pass.rows.count, 128,
                  [=](int row, const Crew<T, 1>& crew) { gather_row<T, Order>(job, row, crew); });
}

#endif

template <class T>
HEADRACE_LANES_INLINE std::array<int, 3> numbers_of(const MeshJob<T>& job, int wave) {
  return {wave % job.half(0), wave / job.half(0) % job.half(1), wave / (job.half(0) * job.half(1))};
}

/// Bit `n` of `signs` negates the number along axis `n`.
template <class T>
HEADRACE_LANES_INLINE Vector wave_vector(const MeshJob<T>& job, const std::array<int, 3>& numbers,
                                         int signs) {
  const auto along = [&](int axis) {
    return static_cast<double>((signs >> axis & 1) != 0 ? -numbers[axis] : numbers[axis]);
  };
  return combine(job.duals, {along(0), along(1), along(2)});
}

template <class T>
HEADRACE_LANES_INLINE void weigh(const MeshJob<T>& job, int wave) {
  const std::array<int, 3> numbers = numbers_of(job, wave);
  const double factor = job.moduli[0][numbers[0]] * job.moduli[1][numbers[1]] * job.moduli[2][numbers[2]] /
                        (std::numbers::pi * job.volume);
  const double decay = std::numbers::pi * std::numbers::pi / (job.alpha * job.alpha);
  for (int signs = 0; signs < 4; ++signs) {
    const double squared = square(wave_vector(job, numbers, signs));
    job.weights[wave][signs] =
        wave == 0 || decay * squared > 40 ? 0 : static_cast<T>(factor * std::exp(-decay * squared) / squared);
  }
}

/// The transform along each axis in turn is not yet Hartley's in three dimensions. This makes it so among a
/// wave's eight mirror images, and is its own inverse.
template <class T>
HEADRACE_LANES_INLINE std::array<T, 8> untangle(const std::array<T, 8>& waves) {
  std::array<T, 8> result;
  HEADRACE_LANES_UNROLL
  for (int signs = 0; signs < 8; ++signs) {
    result[signs] = (waves[signs ^ 1] + waves[signs ^ 2] + waves[signs ^ 4] - waves[signs ^ 7]) / 2;
  }
  return result;
}

template <class T>
HEADRACE_LANES_INLINE void tally_wave(const MeshJob<T>& job, int wave, const std::array<T, 8>& waves,
                                      const std::array<T, 4>& weights) {
  const std::array<int, 3> numbers = numbers_of(job, wave);
  const double share =
      (numbers[0] == 0 ? 0.25 : 0.5) * (numbers[1] == 0 ? 0.5 : 1) * (numbers[2] == 0 ? 0.5 : 1);
  double total = 0;
  Virial virial;
  HEADRACE_LANES_UNROLL
  for (int signs = 0; signs < 4; ++signs) {
    const double energy =
        share * weights[signs] * (waves[signs] * waves[signs] + waves[signs ^ 7] * waves[signs ^ 7]);
    const Vector vector = wave_vector(job, numbers, signs);
    total += energy;
    virial.add(
        vector,
        (-2 * energy * (1 / square(vector) + std::numbers::pi * std::numbers::pi / (job.alpha * job.alpha))) *
            vector);
  }
  if (total > 1e-12) {
    virial.diagonal += {total, total, total};
    job.pass.tally.add(coulomb_energy, wave, total);
    virial.add_to(job.pass.tally, wave);
  }
}

template <class T>
HEADRACE_LANES_INLINE void convolve(const MeshJob<T>& job, int wave) {
  const std::array<int, 3> numbers = numbers_of(job, wave);
  std::array<int, 8> places;
  std::array<T, 8> waves;
  HEADRACE_LANES_UNROLL
  for (int signs = 0; signs < 8; ++signs) {
    const auto along = [&](int axis) {
      return (signs >> axis & 1) != 0 && numbers[axis] > 0 ? job.points[axis] - numbers[axis] : numbers[axis];
    };
    places[signs] = (along(2) * job.points[1] + along(1)) * job.points[0] + along(0);
    waves[signs] = job.mesh[places[signs]];
  }
  waves = untangle(waves);
  const std::array<T, 4> weights = job.weights[wave];
  if (job.pass.measures && wave > 0) {
    tally_wave(job, wave, waves, weights);
  }
  // Going back divides by the size.
  HEADRACE_LANES_UNROLL
  for (int signs = 0; signs < 8; ++signs) {
    waves[signs] *= weights[signs < 4 ? signs : signs ^ 7] * static_cast<T>(job.size());
  }
  waves = untangle(waves);
  HEADRACE_LANES_UNROLL
  for (int signs = 0; signs < 8; ++signs) {
    job.mesh[places[signs]] = waves[signs];
  }
}

template <class T, bool Weighs>
struct WavePass {
  MeshJob<T> job;

#ifdef HEADRACE_COMPILING_FOR_GPU
  static constexpr int waves = 1;
#else
  static constexpr int waves = 64;
#endif

  HEADRACE_LANES_INLINE void operator()(int item, const Crew<T, 1>& crew) const {
    for (int wave = item * waves; crew.leads && wave < std::min((item + 1) * waves, job.waves()); ++wave) {
      Weighs ? weigh(job, wave) : convolve(job, wave);
    }
  }

  void run(Executor& executor) const {
    for_crews<T, 1>(executor, ceil_div(job.waves(), waves), 32 * waves, *this);
  }
};

template <class T>
void take_step(Executor& executor, const MeshJob<T>& job) {
  using Step = typename MeshJob<T>::Step;
  auto& device = dynamic_cast<kernel::ThisExecutor&>(executor);
  switch (job.step) {
    case Step::weigh:
      return WavePass<T, true>{job}.run(executor);
    case Step::spread:
      return job.order == usual_order ? spread<T, usual_order>(device, job)
                                      : spread<T, high_order>(device, job);
    case Step::convolve:
      return WavePass<T, false>{job}.run(executor);
    default:
      return job.order == usual_order ? gather<T, usual_order>(device, job)
                                      : gather<T, high_order>(device, job);
  }
}

Kernels<MeshJob> all_kernels() {
  return {take_step<float>, take_step<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(all_kernels);

Kernels<MeshJob> mesh_kernels(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_kernels)();
}

}  // namespace headrace::particles
#endif
