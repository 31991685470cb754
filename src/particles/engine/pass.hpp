// What a force field is given, and what it is.
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/precision.hpp"
#include "particles/engine/sums.hpp"
#include "particles/system/cell.hpp"

namespace headrace::particles {

/// An atom, moved by whole edges of the cell. The lists are between images, so no kernel knows of
/// periodicity.
struct alignas(16) Image {
  int atom;
  std::array<int, 3> shift;
};

/// Where an image is now. In single precision its coordinates are integers that wrap around every few
/// cutoffs. So a neighbour's distance is good to 1e-8 angstroms in a cell of any size.
template <class T>
struct alignas(16) Site {
  using Coordinate = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, double>;
  using Word = std::conditional_t<std::is_same_v<T, float>, std::int32_t, std::int64_t>;

  Coordinate x;
  Coordinate y;
  Coordinate z;
  Word tag;  ///< The bits of its charge if there are charges, and otherwise its atom.
};

/// Each of this rank's atoms has a row, in spatial order, of all the sites near it.
struct Rows {
  /// Rows are padded with their own site to a multiple of this.
  static constexpr int cpu_padding = 16;
  static constexpr int gpu_padding = 4;

  int count = 0;
  const int* own = nullptr;
  const int* lengths = nullptr;
  const std::uint32_t* entries = nullptr;  ///< A site, and its type in the lowest bits.
  std::int64_t pitch = 0;
  int type_bits = 0;
  const Image* images = nullptr;
  const void* sites = nullptr;
  double unit = 1;  ///< The length of a step of the integer coordinates.

  template <class T>
  HEADRACE_HOST_DEVICE const Site<T>* sites_as() const {
    return static_cast<const Site<T>*>(sites);
  }
  HEADRACE_HOST_DEVICE const std::uint32_t* row(int number) const { return entries + number * pitch; }
  HEADRACE_HOST_DEVICE std::uint32_t type_mask() const { return (1U << type_bits) - 1; }
};

/// For each atom, the others that it does not act on, in rising order.
struct Exclusions {
  const int* starts = nullptr;
  const int* others = nullptr;
};

/// One evaluation of the forces.
struct Pass {
  const Vector* positions;
  int atoms;
  Rows rows;
  Forces forces;
  Tally tally;
  bool measures;  ///< Whether energies and the virial are wanted.
  Vector drive;
  const Vector* velocities;  ///< If there are any, the heat current is wanted, and nothing else.
  bool is_elaborate;         ///< Whether any of those three asks for more than plain forces.
};

/// What a force field needs of the lists.
struct Needs {
  double cutoff = 0;  ///< 0 for no lists.
  double skin = 0;
  double overlap = 0;       ///< Atoms nearer than this are a fault.
  double longest_step = 0;  ///< So is one that moves farther at once.
  bool pushes_neighbours = false;
  Exclusions exclusions{};
  const double* charges = nullptr;
};

class Field {
 public:
  Field() = default;
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;
  virtual ~Field() = default;

  virtual Needs needs() const = 0;
  virtual std::vector<Total> terms() const = 0;
  virtual void add_forces(const Pass& pass, const Cell& cell) = 0;
  /// The parts that depend on the volume alone.
  virtual void add_constants(Totals& /*totals*/, const Cell& /*cell*/) const {}
};

/// A kernel in each precision, for the device and the vector unit in use.
template <template <class> class Job>
using Kernels = std::tuple<void (*)(Executor&, const Job<float>&), void (*)(Executor&, const Job<double>&)>;

template <template <class> class Job, class T>
void run(const Kernels<Job>& kernels, Executor& executor, const Job<T>& job) {
  std::get<void (*)(Executor&, const Job<T>&)>(kernels)(executor, job);
}

}  // namespace headrace::particles
