#pragma once

#include "particles/fields/bonded.hpp"
#include "particles/fields/fields.hpp"

namespace headrace::particles {

/// A topology's terms and exclusions on the device.
class BondedTerms {
 public:
  /// With an `alpha`, the excluded pairs are taken out of the mesh's sum.
  BondedTerms(Executor& executor, const System& system, const Rigging& rigging, double alpha);

  Exclusions exclusions() const { return {starts_.data(), others_.data()}; }
  void add_forces(const Pass& pass) const;

 private:
  void set_exclusions(const Amber& amber, const Rigging& rigging);
  void set_maps(const Amber& amber);

  Executor* executor_;
  double alpha_;
  Buffer<Amber::TorsionPair> torsion_pairs_;
  Buffer<Amber::Torsion> torsions_;
  Buffer<Amber::Spring<3>> angles_;
  Buffer<Amber::Spring<2>> bonds_;
  Buffer<SpecialPair> scaled_pairs_;
  Buffer<SpecialPair> excluded_pairs_;
  std::int64_t held_pairs_ = 0;
  Buffer<MapGrid> grids_;
  Buffer<MapNode> nodes_;
  Buffer<int> starts_;
  Buffer<int> others_;
};

}  // namespace headrace::particles
