#include "particles/engine/images.hpp"

#include <bit>

#include "headrace/kernel/portable.hpp"

namespace headrace::particles {
namespace {

constexpr int row_bits = 32;

HEADRACE_KERNEL inline void add_image(const Sorting& job, std::int64_t place, const Image& image) {
  if (place < job.loose.size()) {
    job.loose[place].image = image;
  }
}

HEADRACE_KERNEL inline void put_in_bin(const Sorting& job, std::int64_t place) {
  const Image image = job.loose[place].image;
  const Vector shift{static_cast<double>(image.shift[0]), static_cast<double>(image.shift[1]),
                     static_cast<double>(image.shift[2])};
  const Vector at = job.positions[image.atom] + combine(job.region.cell.edges, shift) - job.bins.corner;
  const std::array rounded{static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)};
  const int bin = job.bins.number(job.bins.along(0, rounded[0]), job.bins.along(1, rounded[1]),
                                  job.bins.along(2, rounded[2]));
  const std::int64_t before =
      kernel::atomic_add(job.counts[bin], 1 + (place < job.owned ? std::int64_t{1} << row_bits : 0));
  job.loose[place] = {image, rounded, job.traits[image.atom].id, bin, static_cast<int>(before)};
}

HEADRACE_KERNEL inline void add_images(const Sorting& job, int atom) {
  const Region& region = job.region;
  const Vector share = project(region.duals, job.positions[atom] - region.cell.origin);
  std::array<int, 3> nearest{};
  std::array<int, 3> first{};
  std::array<int, 3> last{};
  std::int64_t count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (region.cell.periodic[axis]) {
      nearest[axis] =
          static_cast<int>(std::ceil((region.low[axis] + region.high[axis]) / 2 - 0.5 - share[axis]));
      first[axis] = std::min(static_cast<int>(std::ceil(region.low[axis] - share[axis])), nearest[axis]);
      last[axis] = std::max(static_cast<int>(std::floor(region.high[axis] - share[axis])), nearest[axis]);
    }
    count *= last[axis] - first[axis] + 1;
  }
  add_image(job, atom, {atom, nearest});
  if (count == 1) {
    return;
  }
  std::int64_t place = job.atoms + kernel::atomic_add(job.counts[job.counts.size() - 1], count - 1);
  for (int z = first[2]; z <= last[2]; ++z) {
    for (int y = first[1]; y <= last[1]; ++y) {
      for (int x = first[0]; x <= last[0]; ++x) {
        if (x != nearest[0] || y != nearest[1] || z != nearest[2]) {
          add_image(job, place++, {atom, {x, y, z}});
        }
      }
    }
  }
}

HEADRACE_KERNEL inline bool comes_before(const LooseImage& one, const LooseImage& other) {
  if (one.id != other.id) {
    return one.id < other.id;
  }
  const std::array<int, 3>& left = one.image.shift;
  const std::array<int, 3>& right = other.image.shift;
  return left[0] != right[0]   ? left[0] < right[0]
         : left[1] != right[1] ? left[1] < right[1]
                               : left[2] < right[2];
}

HEADRACE_KERNEL inline void put_in_order(const Sorting& job, int place) {
  const LooseImage loose = job.loose[place];
  const std::int64_t start = job.counts[loose.bin];
  const auto end = static_cast<int>(job.counts[loose.bin + 1]);
  auto site = static_cast<int>(start);
  auto row = static_cast<int>(start >> row_bits);
  for (auto slot = static_cast<int>(start); slot < end; ++slot) {
    const int other = job.by_bin[slot];
    const bool is_earlier = comes_before(job.loose[other], loose);
    site += is_earlier ? 1 : 0;
    row += is_earlier && other < job.owned ? 1 : 0;
  }
  job.images[site] = loose.image;
  job.candidates.x[site] = loose.place[0];
  job.candidates.y[site] = loose.place[1];
  job.candidates.z[site] = loose.place[2];
  job.candidates.entries[site] =
      static_cast<std::uint32_t>(site) << job.type_bits | job.traits[loose.image.atom].type;
  job.candidates.atoms[site] = loose.image.atom;
  if (place < job.owned) {
    job.own[row] = site;
    job.row_of_atom[place] = row;
  }
}

}  // namespace

void make_images(kernel::ThisExecutor& executor, const Sorting& sorting) {
  kernel::for_each(
      executor, sorting.atoms,
      [=] HEADRACE_KERNEL(std::int64_t atom) { add_images(sorting, static_cast<int>(atom)); }, 1024);
  kernel::for_each(
      executor, sorting.loose.size(),
      [=] HEADRACE_KERNEL(std::int64_t place) {
        if (place < sorting.atoms + sorting.counts[sorting.counts.size() - 1]) {
          put_in_bin(sorting, place);
        }
      },
      1024);
}

void sort_images(kernel::ThisExecutor& executor, const Sorting& sorting, int count) {
  kernel::for_each(executor, count, [=] HEADRACE_KERNEL(std::int64_t place) {
    const LooseImage& loose = sorting.loose[place];
    sorting.by_bin[static_cast<int>(sorting.counts[loose.bin]) + loose.slot] = static_cast<int>(place);
  });
  kernel::for_each(
      executor, count,
      [=] HEADRACE_KERNEL(std::int64_t slot) { put_in_order(sorting, sorting.by_bin[slot]); }, 1024);
}

void reorder(kernel::ThisExecutor& executor, const Reordering& job) {
  kernel::for_each(executor, job.images.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    if (index < job.owned) {
      const int row = job.row_of_atom[index];
      job.positions[row] = job.reference[index];
      job.velocities[row] = job.old_velocities[index];
      job.traits[row] = job.old_traits[index];
    }
    int& atom = job.images[index].atom;
    atom = atom < job.owned ? job.row_of_atom[atom] : atom;
  });
}

void place_sites(kernel::ThisExecutor& executor, const Placing& job) {
  kernel::for_each(executor, job.images.size(), [=] HEADRACE_KERNEL(std::int64_t site) {
    const Image image = job.images[site];
    const Vector shift{static_cast<double>(image.shift[0]), static_cast<double>(image.shift[1]),
                       static_cast<double>(image.shift[2])};
    const Vector at = job.positions[image.atom] + combine(job.edges, shift);
    if (job.per_unit == 0) {
      static_cast<Site<double>*>(job.sites)[site] = {
          at.x, at.y, at.z,
          job.charges != nullptr ? std::bit_cast<std::int64_t>(job.charges[image.atom]) : image.atom};
      return;
    }
    const Vector steps = job.per_unit * at;
    static_cast<Site<float>*>(job.sites)[site] = {
        static_cast<std::uint32_t>(static_cast<std::int64_t>(steps.x)),
        static_cast<std::uint32_t>(static_cast<std::int64_t>(steps.y)),
        static_cast<std::uint32_t>(static_cast<std::int64_t>(steps.z)),
        job.charges != nullptr ? std::bit_cast<std::int32_t>(static_cast<float>(job.charges[image.atom]))
                               : image.atom};
  });
}

}  // namespace headrace::particles
