#include "particles/engine/lists.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "headrace/core/integers.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "particles/engine/search.hpp"

namespace headrace::particles {
namespace {

/// With some to spare, as the counts vary a little from one build to the next.
template <class T>
T* with_room(Executor& executor, Buffer<T>& buffer, std::int64_t size) {
  if (size > buffer.size()) {
    buffer = {};
    buffer = Buffer<T>(executor, size + size / 16 + Rows::cpu_padding);
    buffer.fill_bytes(0);
  }
  return buffer.data();
}

Region region_of(const Cell& cell, double radius, const Slab& slab) {
  Region region{cell, duals_of(cell)};
  for (int axis = 0; axis < 3; ++axis) {
    const double margin = radius * length(region.duals[axis]);
    region.low[axis] = (axis == slab.axis ? slab.low : 0) - margin;
    region.high[axis] = (axis == slab.axis ? slab.high : 1) + margin;
  }
  return region;
}

double images_for_each(const Region& region) {
  double images = 1;
  for (int axis = 0; axis < 3; ++axis) {
    images *= region.cell.periodic[axis] ? region.high[axis] - region.low[axis] : 1;
  }
  return images;
}

}  // namespace

Lists::Lists(Executor& executor, const System& system, const Needs& needs, Precision precision)
    : executor_(&executor),
      needs_(needs),
      is_single_(precision == Precision::mixed),
      reorders_(!system.amber),
      all_atoms_(system.size()) {
  rows_.type_bits = static_cast<int>(std::bit_width(system.type_names.size() - 1));
  rows_.unit = 4 * radius() * 0x1p-32;
  const Basis duals = duals_of(system.cell);
  least_share_ = most_share_ = project(duals, system.positions[0] - system.cell.origin);
  for (const Vector& position : system.positions) {
    const Vector share = project(duals, position - system.cell.origin);
    for (int axis = 0; axis < 3; ++axis) {
      least_share_[axis] = std::min(least_share_[axis], share[axis]);
      most_share_[axis] = std::max(most_share_[axis], share[axis]);
    }
  }
}

/// They are the same on all ranks.
Bins Lists::plan_bins(const Region& whole) const {
  const Cell& cell = whole.cell;
  Bins bins{.corner = cell.origin, .radius = static_cast<float>(radius())};
  Vector extent;
  double volume = cell.volume();
  for (int edge = 0; edge < 3; ++edge) {
    const double low = whole.low[edge] + (cell.periodic[edge] ? 0 : least_share_[edge]);
    const double high = whole.high[edge] + (cell.periodic[edge] ? 0 : most_share_[edge] - 1);
    volume *= high - low;
    for (int axis = 0; axis < 3; ++axis) {
      bins.corner[axis] += std::min(low * cell.edges[edge][axis], high * cell.edges[edge][axis]);
      extent[axis] += (high - low) * std::abs(cell.edges[edge][axis]);
    }
  }
  const double sites = static_cast<double>(all_atoms_) * images_for_each(whole);
  if (sites > std::ldexp(0.9, std::min(31, 32 - rows_.type_bits))) {
    throw InputError(
        fmt::format("the atoms have {:.3g} images within the cutoff of the cell, which is too many: is the "
                    "cell or the cutoff in the wrong unit?",
                    sites));
  }
  // Narrow strips leave fewer sites to try, and pay once they still fill a vector.
  const double neighbours = sites / volume * 4 / 3 * std::numbers::pi * std::pow(radius(), 3);
  bins.reach = neighbours > 200 ? 2 : 1;
  for (double width = 1.001 * radius() / bins.reach;; width *= 1.25) {
    const Vector counts{std::ceil(extent.x / width * 4 / bins.reach), std::ceil(extent.y / width),
                        std::ceil(extent.z / width)};
    if (counts.x * counts.y * counts.z <= std::min(4 * sites + 1024, 0x1p30) &&
        std::max({counts.x, counts.y, counts.z}) < 0x1p22) {
      for (int axis = 0; axis < 3; ++axis) {
        bins.counts[axis] = static_cast<int>(counts[axis]);
        bins.widths[axis] = static_cast<float>(axis == 0 ? width * bins.reach / 4 : width);
        bins.per_length[axis] = 1 / bins.widths[axis];
      }
      return bins;
    }
  }
}

void Lists::make_images_of(Sorting& sorting) {
  const std::array<int, 3>& bins = sorting.bins.counts;
  const std::int64_t bin_count = std::int64_t{bins[0]} * bins[1] * bins[2];
  sorting.counts = {with_room(*executor_, counts_, bin_count + 1), bin_count + 1};
  std::int64_t count = std::max<std::int64_t>(
      sorting.atoms, std::llround(static_cast<double>(all_atoms_) * images_for_each(sorting.region)));
  do {
    with_room(*executor_, loose_, count);
    sorting.loose = loose_.view();
    executor_->fill(counts_.data(), 0, sorting.counts.size() * sizeof(std::int64_t));
    kernel::dispatch(*executor_, [&](auto& device) { make_images(device, sorting); });
    count = sorting.atoms + download(*executor_, counts_.data() + bin_count, 1)[0];
  } while (count > loose_.size());
  site_count_ = narrow<int>(count, "the number of images");
  narrow<std::uint32_t>(count << rows_.type_bits, "the number of images times that of types");
  scan<std::int64_t>(*executor_, sorting.counts, sorting.counts, {.exclusive = true});
}

void Lists::search(const Sorting& sorting, Status* status, std::int64_t step) {
  const int padding = executor_->on_gpu() ? 0 : Rows::cpu_padding;
  rows_.pitch = std::max<std::int64_t>(rows_.pitch, 8 + padding);
  while (true) {
    rows_.entries = with_room(*executor_, entries_, rows_.count * rows_.pitch);
    const Search job{sorting.bins,
                     counts_.data(),
                     sorting.candidates,
                     rows_,
                     lengths_.data(),
                     entries_.data(),
                     needs_.exclusions,
                     static_cast<float>(needs_.overlap),
                     sorting.traits,
                     status,
                     step};
    kernel::dispatch(*executor_, [&](auto& device) { find_neighbours(device, job); });
    status_ = download(*executor_, status, 1)[0];
    if (status_.longest_row + padding <= rows_.pitch || status_.fault != Status::never) {
      return;
    }
    rows_.pitch =
        round_up(status_.longest_row + status_.longest_row / 16, status_.longest_row > 128 ? 32 : 8) +
        padding;
  }
}

void Lists::put_in_order(Atoms& atoms) {
  Buffer<Vector> velocities(*executor_, atoms.owned);
  Buffer<Traits> traits(*executor_, atoms.owned);
  copy(*executor_, velocities.data(), atoms.velocities.data(), atoms.owned);
  copy(*executor_, traits.data(), atoms.traits.data(), atoms.owned);
  const Reordering job{row_of_atom_.data(),
                       atoms.owned,
                       images_.view().subview(0, site_count_),
                       atoms.reference.data(),
                       velocities.data(),
                       traits.data(),
                       atoms.positions.data(),
                       atoms.velocities.data(),
                       atoms.traits.data()};
  kernel::dispatch(*executor_, [&](auto& device) { reorder(device, job); });
  copy(*executor_, atoms.reference.data(), atoms.positions.data(), atoms.owned);
}

void Lists::build(Atoms& atoms, const Cell& cell, const Slab& slab, Status* status, std::int64_t step) {
  Executor& executor = *executor_;
  Sorting sorting{region_of(cell, radius(), slab),
                  plan_bins(region_of(cell, radius(), {})),
                  atoms.positions.data(),
                  atoms.traits.data(),
                  atoms.owned,
                  atoms.size(),
                  rows_.type_bits};
  make_images_of(sorting);
  // The search reads whole vectors.
  const std::int64_t padded = site_count_ + Rows::cpu_padding;
  float* const places = with_room(executor, places_, 3 * padded);
  sorting.candidates = {places, places + padded, places + 2 * padded,
                        with_room(executor, site_entries_, padded), with_room(executor, site_atoms_, padded)};
  sorting.by_bin = with_room(executor, by_bin_, site_count_);
  rows_.count = atoms.owned;
  rows_.images = sorting.images = with_room(executor, images_, site_count_);
  rows_.own = sorting.own = with_room(executor, own_, atoms.owned);
  rows_.lengths = with_room(executor, lengths_, atoms.owned);
  rows_.sites = with_room(
      executor, sites_,
      site_count_ * static_cast<std::int64_t>(is_single_ ? sizeof(Site<float>) : sizeof(Site<double>)));
  sorting.row_of_atom = with_room(executor, row_of_atom_, atoms.owned);
  kernel::dispatch(executor, [&](auto& device) { sort_images(device, sorting, site_count_); });
  copy(executor, atoms.reference.data(), atoms.positions.data(), atoms.owned);
  search(sorting, status, step);
  if (reorders_) {
    put_in_order(atoms);
  }
}

void Lists::place(const Atoms& atoms, const Cell& cell) {
  const Placing job{
      images_.view().subview(0, site_count_), atoms.positions.data(), needs_.charges, cell.edges,
      is_single_ ? 1 / rows_.unit : 0,        sites_.data()};
  kernel::dispatch(*executor_, [&](auto& device) { place_sites(device, job); });
}

}  // namespace headrace::particles
