// A strip is the bins along x that an atom's sphere cuts at one y and z, and its sites lie side by side. A
// vector, or a warp, goes along the strips and packs those that are near enough into the atom's row. Few of
// them need more thought: the atom itself, one that overlaps it, and those whose numbers are close to its
// exclusions'.
#include "particles/engine/search.hpp"

#define HEADRACE_LANES_FILE "particles/engine/search.cpp"
#include "particles/engine/lanes.hpp"

HEADRACE_LANES_BEGIN(particles)
namespace {

struct Strip {
  int begin = 0;
  int end = 0;
};

class Seeker {
 public:
  HEADRACE_LANES_INLINE Seeker(const Search& search, int row)
      : search_(&search),
        site_(search.rows.own[row]),
        atom_(search.candidates.atoms[site_]),
        place_{search.candidates.x[site_], search.candidates.y[site_], search.candidates.z[site_]} {
    const Exclusions& exclusions = search.exclusions;
    if (exclusions.starts != nullptr && exclusions.starts[atom_] < exclusions.starts[atom_ + 1]) {
      first_excluded_ = exclusions.others[exclusions.starts[atom_]];
      last_excluded_ = exclusions.others[exclusions.starts[atom_ + 1] - 1];
    }
  }

  HEADRACE_LANES_INLINE std::uint32_t own_entry() const { return search_->candidates.entries[site_]; }
  HEADRACE_LANES_INLINE int first_excluded() const { return first_excluded_; }
  HEADRACE_LANES_INLINE int last_excluded() const { return last_excluded_; }

  /// It is so many bins from the atom's.
  HEADRACE_LANES_INLINE Strip strip(int along_y, int along_z) const {
    const Bins& bins = search_->bins;
    const int y = bins.along(1, place_[1]) + along_y;
    const int z = bins.along(2, place_[2]) + along_z;
    const float rest = bins.radius * bins.radius - gap(1, y, along_y) - gap(2, z, along_z);
    if (y < 0 || y >= bins.counts[1] || z < 0 || z >= bins.counts[2] || rest < 0) {
      return {};
    }
    const float half = std::sqrt(rest);
    const std::int64_t* const starts = search_->starts + bins.number(0, y, z);
    return {static_cast<int>(starts[bins.along(0, place_[0] - half)]),
            static_cast<int>(starts[bins.along(0, place_[0] + half) + 1])};
  }

  HEADRACE_LANES_INLINE Lanes<float> squared_distance(int site) const {
    const Candidates& all = search_->candidates;
    const Triple<float> to{load(all.x + site) - place_[0], load(all.y + site) - place_[1],
                           load(all.z + site) - place_[2]};
    return to.dot(to);
  }

  /// Molecules are whole, so only the image with the atom's own shift can be excluded.
  HEADRACE_LANES_INLINE bool keeps(int site, bool overlaps) const {
    if (site == site_) {
      return false;
    }
    const Image other = search_->rows.images[site];
    const Image own = search_->rows.images[site_];
    const Exclusions& exclusions = search_->exclusions;
    if (last_excluded_ >= 0 && other.shift[0] == own.shift[0] && other.shift[1] == own.shift[1] &&
        other.shift[2] == own.shift[2]) {
      for (int place = exclusions.starts[atom_]; place < exclusions.starts[atom_ + 1]; ++place) {
        if (exclusions.others[place] == other.atom) {
          return false;
        }
      }
    }
    if (overlaps) {
      search_->status->report(Fault::overlap, search_->step, search_->traits[atom_].id,
                              search_->traits[other.atom].id);
    }
    return true;
  }

 private:
  /// Squared, to a bin's nearer side.
  HEADRACE_LANES_INLINE float gap(int axis, int bin, int offset) const {
    const float side = static_cast<float>(offset > 0 ? bin : bin + 1) * search_->bins.widths[axis];
    return offset == 0 ? 0 : (side - place_[axis]) * (side - place_[axis]);
  }

  const Search* search_;
  int site_;
  int atom_;
  std::array<float, 3> place_;
  int first_excluded_ = 0;
  int last_excluded_ = -1;
};

HEADRACE_LANES_INLINE void note_length(const Search& search, int row, int length) {
  search.lengths[row] = length;
  if (length > kernel::atomic_load(search.status->longest_row)) {
    kernel::atomic_max(search.status->longest_row, length);
  }
}

#ifdef HEADRACE_COMPILING_FOR_GPU

HEADRACE_LANES_INLINE void fill_row(const Search& search, int row, int lane) {
  const Seeker seeker(search, row);
  const int side = 2 * search.bins.reach + 1;
  const Strip mine = lane < side * side
                         ? seeker.strip(lane % side - search.bins.reach, lane / side - search.bins.reach)
                         : Strip();
  std::uint32_t* const entries = search.entries + row * search.rows.pitch;
  const auto pitch = static_cast<int>(search.rows.pitch);
  int length = 0;
  for (unsigned left = __ballot_sync(kernel::all_lanes, mine.begin < mine.end); left != 0; left &= left - 1) {
    const int end = __shfl_sync(kernel::all_lanes, mine.end, __ffs(left) - 1);
    for (int first = __shfl_sync(kernel::all_lanes, mine.begin, __ffs(left) - 1); first < end;
         first += kernel::warp_size) {
      const int site = std::min(first + lane, end - 1);
      const float squared = seeker.squared_distance(site);
      const int atom = search.candidates.atoms[site];
      const std::uint32_t entry = search.candidates.entries[site];
      const bool overlaps = squared < search.overlap * search.overlap;
      bool is_kept = first + lane < end && squared < search.bins.radius * search.bins.radius;
      if (is_kept && (overlaps || (atom >= seeker.first_excluded() && atom <= seeker.last_excluded()))) {
        is_kept = seeker.keeps(site, overlaps);
      }
      const unsigned kept = __ballot_sync(kernel::all_lanes, is_kept);
      if (const int place = length + __popc(kept & ((1U << lane) - 1)); is_kept && place < pitch) {
        entries[place] = entry;
      }
      length += __popc(kept);
    }
  }
  if (lane < Rows::gpu_padding && length + lane < pitch) {
    entries[length + lane] = seeker.own_entry();
  }
  if (lane == 0) {
    note_length(search, row, length);
  }
}

__global__ void __launch_bounds__(crews_block, 10) rows_kernel(const __grid_constant__ Search search) {
  const auto row =
      static_cast<int>(blockIdx.x * (crews_block / kernel::warp_size) + threadIdx.x / kernel::warp_size);
  if (row < search.rows.count) {
    fill_row(search, row, static_cast<int>(threadIdx.x % kernel::warp_size));
  }
}

void fill_rows(Executor& executor, const Search& search) {
  kernel::launch(executor, rows_kernel,
                 {ceil_div(search.rows.count, crews_block / kernel::warp_size), crews_block}, search);
}

#else

/// Returns which sites of a vector belong in the row.
HEADRACE_LANES_INLINE std::uint32_t sift(const Search& search, const Seeker& seeker, int first, int end) {
  const hn::RebindToSigned<Tag<float>> whole;
  const Lanes<float> squared = seeker.squared_distance(first);
  std::uint32_t kept = bits_of(squared < search.bins.radius * search.bins.radius) &
                       ((1U << std::min(end - first, lane_count<float>)) - 1);
  const Truths<float> overlaps = squared < search.overlap * search.overlap;
  const auto atoms = hn::LoadU(whole, search.candidates.atoms + first);
  const auto may_be_excluded = hn::And(hn::Gt(atoms, hn::Set(whole, seeker.first_excluded() - 1)),
                                       hn::Lt(atoms, hn::Set(whole, seeker.last_excluded() + 1)));
  for (std::uint32_t doubtful =
           kept & bits_of(either(overlaps, {hn::RebindMask(Tag<float>(), may_be_excluded)}));
       doubtful != 0; doubtful &= doubtful - 1) {
    const int lane = std::countr_zero(doubtful);
    kept &= seeker.keeps(first + lane, (bits_of(overlaps) >> lane & 1) != 0) ? ~0U : ~(1U << lane);
  }
  return kept;
}

HEADRACE_LANES_INLINE void fill_row(const Search& search, int row) {
  const Seeker seeker(search, row);
  const int reach = search.bins.reach;
  std::array<Strip, 25> strips;
  int count = 0;
  for (int z = -reach; z <= reach; ++z) {
    for (int y = -reach; y <= reach; ++y) {
      strips[count++] = seeker.strip(y, z);
    }
  }
  std::uint32_t* const entries = search.entries + row * search.rows.pitch;
  const auto last_start = static_cast<int>(search.rows.pitch) - Rows::cpu_padding;
  int length = 0;
  for (const Strip& strip : std::span(strips).first(count)) {
    for (int first = strip.begin; first < strip.end; first += lane_count<float>) {
      const std::uint32_t kept = sift(search, seeker, first, strip.end);
      length += pack(search.candidates.entries + first, kept, entries + std::min(length, last_start));
    }
  }
  std::fill_n(entries + std::min(length, last_start), Rows::cpu_padding, seeker.own_entry());
  note_length(search, row, length);
}

void fill_rows(Executor& executor, const Search& search) {
  for_crews<float, 1>(executor, search.rows.count, 4 * search.rows.pitch,
                      [=](int row, const auto& /*crew*/) { fill_row(search, row); });
}

#endif

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::particles {

HEADRACE_LANES_EXPORT(fill_rows);

void find_neighbours(kernel::ThisExecutor& executor, const Search& search) {
  HEADRACE_LANES_DISPATCH(fill_rows)(executor, search);
}

}  // namespace headrace::particles
#endif
