#include "particles/engine/territory.hpp"

#include <numeric>
#include <span>

#include "headrace/kernel/dispatch.hpp"
#include "particles/engine/parcels.hpp"

namespace headrace::particles {
namespace {

template <class Member>
Buffer<Member> upload_member(Executor& executor, const std::vector<Traveller>& atoms,
                             Member Traveller::* member) {
  std::vector<Member> values(atoms.size());
  std::ranges::transform(atoms, values.begin(), member);
  return {executor, view_of(values)};
}

}  // namespace

Territory::Territory(const RankTeam& team, Executor& executor, const System& system)
    : team_(&team), executor_(&executor), bounds_{0, 1} {
  if (team.size() == 1) {
    return;
  }
  const Basis duals = duals_of(system.cell);
  double thickest = -1;
  std::vector<double> shares(system.size());
  const auto measure = [&] {
    std::ranges::transform(system.positions, shares.begin(),
                           [&](const Vector& position) { return share_of(system.cell, duals, position); });
  };
  int best = 0;
  for (axis_ = 0; axis_ < 3; ++axis_) {
    measure();
    const double thickness = (std::ranges::max(shares) - std::ranges::min(shares)) / length(duals[axis_]);
    best = thickness > thickest ? axis_ : best;
    thickest = std::max(thickest, thickness);
  }
  axis_ = best;
  measure();
  std::ranges::sort(shares);
  const bool is_periodic = system.cell.periodic[axis_];
  bounds_ = {is_periodic ? 0 : -HUGE_VAL};
  for (int rank = 1; rank < team.size(); ++rank) {
    bounds_.push_back(shares[shares.size() * rank / team.size()]);
  }
  bounds_.push_back(is_periodic ? 1 : HUGE_VAL);
}

double Territory::share_of(const Cell& cell, const Basis& duals, const Vector& position) const {
  const double share = dot(duals[axis_], position - cell.origin);
  return cell.periodic[axis_] ? share - std::floor(share) : share;
}

int Territory::owner_of(const Cell& cell, const Basis& duals, const Vector& position) const {
  return static_cast<int>(
      std::upper_bound(bounds_.begin() + 1, bounds_.end() - 1, share_of(cell, duals, position)) -
      bounds_.begin() - 1);
}

template <class T>
std::vector<T> Territory::trade(const std::vector<T>& parts, const std::vector<std::int64_t>& sizes, int each,
                                std::vector<std::int64_t>* received) const {
  std::span<const T> rest = parts;
  // Once the amounts are known, ranks that share nothing need not speak.
  const auto speaks_with = [&](int rank) {
    return received != nullptr || lent_to_[rank] + borrowed_from_[rank] > 0;
  };
  for (int rank = 0; rank < team_->size(); ++rank) {
    if (speaks_with(rank)) {
      team_->send(rank, kernel::pack(rest.first(sizes[rank] * each)));
    }
    rest = rest.subspan(sizes[rank] * each);
  }
  std::vector<T> all;
  for (int rank = 0; rank < team_->size(); ++rank) {
    std::vector<T> part;
    if (speaks_with(rank)) {
      kernel::unpack(team_->receive(rank), part);
    }
    all.insert(all.end(), part.begin(), part.end());
    if (received != nullptr) {
      received->push_back(std::ssize(part));
    }
  }
  return all;
}

std::vector<Traveller> Territory::migrate(const Atoms& atoms, const Cell& cell) const {
  const std::vector<Vector> positions = download(*executor_, atoms.positions.data(), atoms.owned);
  const std::vector<Vector> velocities = download(*executor_, atoms.velocities.data(), atoms.owned);
  const std::vector<Traits> traits = download(*executor_, atoms.traits.data(), atoms.owned);
  const Basis duals = duals_of(cell);
  std::vector<std::vector<Traveller>> by_owner(team_->size());
  for (int atom = 0; atom < atoms.owned; ++atom) {
    by_owner[owner_of(cell, duals, positions[atom])].push_back(
        {positions[atom], velocities[atom], traits[atom]});
  }
  std::vector<Traveller> parts;
  std::vector<std::int64_t> sizes;
  for (const std::vector<Traveller>& part : by_owner) {
    parts.insert(parts.end(), part.begin(), part.end());
    sizes.push_back(std::ssize(part));
  }
  std::vector<std::int64_t> received;
  return trade(parts, sizes, 1, &received);
}

Atoms Territory::settle(std::vector<Traveller> own, const Cell& cell, double radius) {
  const Basis duals = duals_of(cell);
  const double margin = radius * length(duals[axis_]);
  lent_.clear();
  lent_to_.assign(team_->size(), 0);
  borrowed_from_.clear();
  std::vector<Traveller> parts;
  for (int rank = 0; rank < team_->size(); ++rank) {
    const double low = bounds_[rank] - margin;
    const double high = bounds_[rank + 1] + margin;
    for (int atom = 0; rank != team_->rank() && atom < std::ssize(own); ++atom) {
      const double share = share_of(cell, duals, own[atom].position);
      if (cell.periodic[axis_] ? share + std::ceil(low - share) <= high : share >= low && share <= high) {
        lent_.push_back(atom);
        parts.push_back(own[atom]);
        ++lent_to_[rank];
      }
    }
  }
  Atoms atoms{.owned = static_cast<int>(own.size()),
              .velocities = upload_member(*executor_, own, &Traveller::velocity)};
  const std::vector<Traveller> borrowed = trade(parts, lent_to_, 1, &borrowed_from_);
  own.insert(own.end(), borrowed.begin(), borrowed.end());
  atoms.positions = upload_member(*executor_, own, &Traveller::position);
  atoms.traits = upload_member(*executor_, own, &Traveller::traits);
  atoms.reference = {*executor_, atoms.owned};
  atoms.forces = {*executor_, 3 * std::int64_t{atoms.size()}};
  atoms.forces.fill_bytes(0);
  return atoms;
}

void Territory::renumber(const int* new_places, int owned) {
  const std::vector<int> places = download(*executor_, new_places, lent_.empty() ? 0 : owned);
  std::ranges::transform(lent_, lent_.begin(), [&](int atom) { return places[atom]; });
  lent_on_device_ = {*executor_, view_of(lent_)};
}

void Territory::lend(Vector* values, int owned) const {
  if (team_->size() == 1) {
    return;
  }
  Buffer<Vector> parcel(*executor_, lent_on_device_.size());
  kernel::dispatch(
      *executor_, [&](auto& device) { pack_vectors(device, lent_on_device_.view(), values, parcel.data()); });
  const std::vector<Vector> borrowed = trade(parcel.download(), lent_to_, 1);
  if (!borrowed.empty()) {
    executor_->upload(values + owned, borrowed.data(), borrowed.size() * sizeof(Vector));
  }
}

void Territory::return_forces(const Forces& forces, int owned) const {
  if (team_->size() == 1) {
    return;
  }
  Buffer<std::int64_t> taken(*executor_, 3 * (forces.stride - owned));
  kernel::dispatch(*executor_, [&](auto& device) { take_parcel(device, owned, taken.view(), forces); });
  const std::vector<std::int64_t> returned = trade(taken.download(), borrowed_from_, 3);
  const Buffer<std::int64_t> parcel(*executor_, view_of(returned));
  kernel::dispatch(*executor_,
                   [&](auto& device) { add_parcel(device, lent_on_device_.view(), parcel.data(), forces); });
}

}  // namespace headrace::particles
