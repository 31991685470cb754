#pragma once

#include "particles/engine/atoms.hpp"
#include "particles/engine/images.hpp"

namespace headrace::particles {

/// The part of the cell that a rank owns, in lengths of one edge.
struct Slab {
  int axis = 0;
  double low = 0;
  double high = 1;
};

/// The neighbour lists. They depend on nothing but the positions and the cell when they were made.
class Lists {
 public:
  Lists(Executor& executor, const System& system, const Needs& needs, Precision precision);

  double radius() const { return needs_.cutoff + needs_.skin; }
  const Rows& rows() const { return rows_; }
  /// As `build` left it.
  const Status& status() const { return status_; }
  /// Where `build` has put each owned atom.
  const int* new_places() const { return row_of_atom_.data(); }

  /// Atoms without a topology are put in the order of their rows.
  void build(Atoms& atoms, const Cell& cell, const Slab& slab, Status* status, std::int64_t step);
  /// Brings the sites up to date.
  void place(const Atoms& atoms, const Cell& cell);

 private:
  Bins plan_bins(const Region& whole) const;
  void make_images_of(Sorting& sorting);
  void search(const Sorting& sorting, Status* status, std::int64_t step);
  void put_in_order(Atoms& atoms);

  Executor* executor_;
  Needs needs_;
  bool is_single_;
  bool reorders_;
  std::int64_t all_atoms_;
  Vector least_share_;  ///< How far the first positions reach along the free edges.
  Vector most_share_;

  Rows rows_;
  Status status_;
  int site_count_ = 0;
  Buffer<LooseImage> loose_;
  Buffer<std::int64_t> counts_;
  Buffer<int> by_bin_;
  Buffer<Image> images_;
  Buffer<float> places_;
  Buffer<std::uint32_t> site_entries_;
  Buffer<int> site_atoms_;
  Buffer<std::byte> sites_;
  Buffer<int> own_;
  Buffer<int> row_of_atom_;
  Buffer<int> lengths_;
  Buffer<std::uint32_t> entries_;
};

}  // namespace headrace::particles
