#pragma once

#include <vector>

#include "core/ranks/team.hpp"
#include "particles/engine/lists.hpp"

namespace headrace::particles {

/// An atom on the host.
struct Traveller {
  Vector position;
  Vector velocity;
  Traits traits;
};

/// Which rank has which atoms. The cell is cut across its thickest direction, into slabs that begin with
/// equally many. A slab may be thinner than the cutoff, as any rank may lend atoms to any other.
class Territory {
 public:
  Territory(const RankTeam& team, Executor& executor, const System& system);

  Slab slab() const { return {axis_, bounds_[team_->rank()], bounds_[team_->rank() + 1]}; }
  int owner_of(const Cell& cell, const Basis& duals, const Vector& position) const;

  /// Sends away the atoms that have left the slab, and returns those that are in it now.
  std::vector<Traveller> migrate(const Atoms& atoms, const Cell& cell) const;
  /// Puts these on the device, with the other ranks' that are within the radius.
  Atoms settle(std::vector<Traveller> own, const Cell& cell, double radius);
  /// After the atoms have been put in order.
  void renumber(const int* new_places, int owned);

  /// Fills in the borrowed atoms' part of an array.
  void lend(Vector* values, int owned) const;
  /// Gives the forces on those to their owners.
  void return_forces(const Forces& forces, int owned) const;

 private:
  double share_of(const Cell& cell, const Basis& duals, const Vector& position) const;
  /// Sends each rank its part, and returns what all have sent, in their order.
  template <class T>
  std::vector<T> trade(const std::vector<T>& parts, const std::vector<std::int64_t>& sizes, int each,
                       std::vector<std::int64_t>* received = nullptr) const;

  const RankTeam* team_;
  Executor* executor_;
  int axis_ = 0;
  std::vector<double> bounds_;
  std::vector<int> lent_;
  Buffer<int> lent_on_device_;
  std::vector<std::int64_t> lent_to_;
  std::vector<std::int64_t> borrowed_from_;
};

}  // namespace headrace::particles
