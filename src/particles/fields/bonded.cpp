#include "particles/fields/bonded.hpp"

#include <numbers>

#include "headrace/kernel/portable.hpp"

namespace headrace::particles {
namespace {

constexpr double pi = std::numbers::pi;

/// One term, whose forces add up to nothing.
class TermSum {
 public:
  HEADRACE_KERNEL TermSum(const Pass& pass, std::int64_t item) : pass_(&pass), item_(item) {}

  HEADRACE_KERNEL Vector way(int from, int to) const { return pass_->positions[to] - pass_->positions[from]; }

  /// `place` is from any one point.
  HEADRACE_KERNEL void push(int atom, const Vector& place, const Vector& force) {
    pass_->forces.add(atom, force);
    if (pass_->measures) {
      virial_.add(place, force);
    }
  }

  HEADRACE_KERNEL void push_apart(const std::array<int, 2>& atoms, const Vector& to,
                                  double force_over_distance) {
    push(atoms[1], to, force_over_distance * to);
    pass_->forces.add(atoms[0], -force_over_distance * to);
  }

  HEADRACE_KERNEL void count(Total total, double energy) const {
    if (pass_->measures) {
      pass_->tally.add(total, item_, energy);
    }
  }

  HEADRACE_KERNEL void finish() const {
    if (pass_->measures) {
      virial_.add_to(pass_->tally, item_);
    }
  }

 private:
  const Pass* pass_;
  std::int64_t item_;
  Virial virial_;
};

/// IUPAC's angle, with the forces of Blondel and Karplus (1996), which have no singularity at 0 or 180
/// degrees.
class Dihedral {
 public:
  HEADRACE_KERNEL Dihedral(const TermSum& sum, const int* atoms)
      : atoms_(atoms),
        first_(sum.way(atoms[0], atoms[1])),
        axis_(sum.way(atoms[1], atoms[2])),
        last_(sum.way(atoms[2], atoms[3])),
        near_(cross(first_, axis_)),
        far_(cross(axis_, last_)),
        axis_length_(length(axis_)) {}

  HEADRACE_KERNEL double angle() const {
    return std::atan2(axis_length_ * dot(first_, far_), dot(near_, far_));
  }

  HEADRACE_KERNEL void push(TermSum& sum, double slope) const {
    constexpr double least = 1e-20;  // For three atoms on a line.
    const Vector on_first = (slope * axis_length_ / (square(near_) + least)) * near_;
    const Vector on_last = (-slope * axis_length_ / (square(far_) + least)) * far_;
    const Vector shared = (1 / square(axis_)) * (dot(last_, axis_) * on_last - dot(first_, axis_) * on_first);
    sum.push(atoms_[0], -first_, on_first);
    sum.push(atoms_[1], {}, shared - on_first);
    sum.push(atoms_[2], axis_, -shared - on_last);
    sum.push(atoms_[3], axis_ + last_, on_last);
  }

 private:
  const int* atoms_;
  Vector first_;
  Vector axis_;
  Vector last_;
  Vector near_;
  Vector far_;
  double axis_length_;
};

HEADRACE_KERNEL inline void add(TermSum& sum, const Amber::Spring<2>& bond) {
  const Vector to = sum.way(bond.atoms[0], bond.atoms[1]);
  const double distance = length(to);
  const double strain = distance - bond.rest;
  sum.push_apart(bond.atoms, to, -2 * bond.stiffness * strain / distance);
  sum.count(bond_energy, bond.stiffness * strain * strain);
}

HEADRACE_KERNEL inline void add(TermSum& sum, const Amber::Spring<3>& angle) {
  const Vector one = sum.way(angle.atoms[1], angle.atoms[0]);
  const Vector other = sum.way(angle.atoms[1], angle.atoms[2]);
  const Vector normal = cross(one, other);
  const double area = length(normal);
  const double strain = std::atan2(area, dot(one, other)) - angle.rest;
  const double factor = 2 * angle.stiffness * strain / std::max(area, 1e-10);
  const Vector on_one = (factor / square(one)) * cross(normal, one);
  const Vector on_other = (factor / square(other)) * cross(other, normal);
  sum.push(angle.atoms[0], one, on_one);
  sum.push(angle.atoms[2], other, on_other);
  sum.push(angle.atoms[1], {}, -on_one - on_other);
  sum.count(angle_energy, angle.stiffness * strain * strain);
}

HEADRACE_KERNEL inline void add(TermSum& sum, const Amber::Torsion& torsion) {
  const Dihedral dihedral(sum, torsion.atoms.data());
  const double angle = torsion.periods * dihedral.angle() - torsion.phase;
  dihedral.push(sum, -torsion.height * torsion.periods * std::sin(angle));
  sum.count(torsion_energy, torsion.height * (1 + std::cos(angle)));
}

/// What the value and the slope at one end of a step of the grid add to a cubic, and to its slope.
struct Hermite {
  std::array<double, 2> value;
  std::array<double, 2> slope;

  HEADRACE_KERNEL Hermite(double within, int end) {
    const double sign = end == 0 ? 1 : -1;
    const double from = end == 0 ? within : 1 - within;
    const double rest = 1 - from;
    value = {(1 + 2 * from) * rest * rest, sign * from * rest * rest};
    slope = {-6 * sign * from * rest, rest * (1 - 3 * from)};
  }
};

HEADRACE_KERNEL inline void add(TermSum& sum, const Amber::TorsionPair& pair, const MapGrid& grid,
                                const MapNode* nodes) {
  const Dihedral first(sum, pair.atoms.data());
  const Dihedral second(sum, pair.atoms.data() + 1);
  const double per_angle = grid.side / (2 * pi);
  const double along_first = (first.angle() + pi) * per_angle;
  const double along_second = (second.angle() + pi) * per_angle;
  const auto row = static_cast<int>(along_first);
  const auto column = static_cast<int>(along_second);
  Vector result;  // The energy and its two slopes.
  for (int corner = 0; corner < 4; ++corner) {
    const Hermite one(along_first - row, corner % 2);
    const Hermite other(along_second - column, corner / 2);
    const MapNode& node = nodes[grid.first_node + (row + corner % 2) % grid.side * grid.side +
                                (column + corner / 2) % grid.side];
    for (int part = 0; part < 4; ++part) {
      result += node[part] * Vector{one.value[part % 2] * other.value[part / 2],
                                    one.slope[part % 2] * other.value[part / 2],
                                    one.value[part % 2] * other.slope[part / 2]};
    }
  }
  first.push(sum, result.y * per_angle);
  second.push(sum, result.z * per_angle);
  sum.count(cmap_energy, result.x);
}

HEADRACE_KERNEL inline void add_scaled(TermSum& sum, const SpecialPair& pair) {
  const Vector to = sum.way(pair.atoms[0], pair.atoms[1]);
  const double per_square = 1 / square(to);
  const double sixth = per_square * per_square * per_square;
  const double coulomb = pair.charges * std::sqrt(per_square);
  sum.push_apart(pair.atoms, to,
                 ((12 * pair.repulsion * sixth - 6 * pair.dispersion) * sixth + coulomb) * per_square);
  sum.count(scaled_lennard_jones_energy, (pair.repulsion * sixth - pair.dispersion) * sixth);
  sum.count(scaled_coulomb_energy, coulomb);
}

HEADRACE_KERNEL inline void add_excluded(TermSum& sum, const SpecialPair& pair, double alpha, bool is_held) {
  const Vector to = sum.way(pair.atoms[0], pair.atoms[1]);
  const double distance = std::max(length(to), 1e-6);
  const double potential = std::erf(alpha * distance) / distance;
  sum.count(coulomb_energy, -pair.charges * potential);
  if (!is_held) {
    const double bell = 2 * alpha * std::numbers::inv_sqrtpi * std::exp(-alpha * alpha * distance * distance);
    sum.push_apart(pair.atoms, to, pair.charges * (bell - potential) / (distance * distance));
  }
}

/// The slowest kinds come first.
HEADRACE_KERNEL inline void add_term(const BondedJob& job, std::int64_t item) {
  TermSum sum(job.pass, item);
  const auto is_among = [&item](const auto& terms) {
    item -= terms.size();
    if (item < 0) {
      item += terms.size();
      return true;
    }
    return false;
  };
  if (is_among(job.torsion_pairs)) {
    add(sum, job.torsion_pairs[item], job.grids[job.torsion_pairs[item].map], job.nodes);
  } else if (is_among(job.torsions)) {
    add(sum, job.torsions[item]);
  } else if (is_among(job.angles)) {
    add(sum, job.angles[item]);
  } else if (is_among(job.bonds)) {
    add(sum, job.bonds[item]);
  } else if (is_among(job.scaled_pairs)) {
    add_scaled(sum, job.scaled_pairs[item]);
  } else if (item < job.excluded_pairs.size() - job.held_pairs) {
    add_excluded(sum, job.excluded_pairs[item], job.alpha, false);
  } else {
    return add_excluded(sum, job.excluded_pairs[item], job.alpha, true);
  }
  sum.finish();
}

}  // namespace

void add_bonded(kernel::ThisExecutor& executor, const BondedJob& job) {
  const std::int64_t count = job.torsion_pairs.size() + job.torsions.size() + job.angles.size() +
                             job.bonds.size() + job.scaled_pairs.size() + job.excluded_pairs.size() -
                             (job.pass.measures ? 0 : job.held_pairs);
  kernel::for_each(
      executor, count,
      [=] HEADRACE_KERNEL(std::int64_t item) {
        if (!job.pass.forces.is_halted()) {
          add_term(job, item);
        }
      },
      256);
}

void add_restraints(kernel::ThisExecutor& executor, const RestraintJob& job) {
  kernel::for_each(executor, job.pass.atoms, [=] HEADRACE_KERNEL(std::int64_t atom) {
    const int id = job.pass.forces.traits[atom].id;
    if (job.is_held[id] != 0 && !job.pass.forces.is_halted()) {
      const Vector strain = job.pass.positions[atom] - job.stretch * job.anchors[id];
      TermSum sum(job.pass, atom);
      sum.push(static_cast<int>(atom), strain, -2 * job.stiffness * strain);
      sum.count(restraint_energy, job.stiffness * square(strain));
      sum.finish();
    }
  });
}

}  // namespace headrace::particles
