// A group in registers, with its constraints. All shapes are solved alike: one small matrix, inverted once,
// takes the forbidden part out of a velocity, and serves Newton's iteration for the positions (M-SHAKE with a
// fixed matrix).

template <int Count, int Constraints>
class Cluster {
 public:
  using Vectors = std::array<Vector, Count>;

  Vectors positions;
  Vectors velocities;
  Vectors forces;
  std::array<double, Count> inverse_masses;

  HEADRACE_LANES_INLINE Cluster(const Movers& movers, const Group& group) {
    const double per_scale = 1 / movers.forces.scale;
    each([&](int member) {
      const int atom = group.atoms[member];
      positions[member] = movers.positions[atom];
      velocities[member] = movers.velocities[atom];
      forces[member] = per_scale * movers.forces.raw(atom);
      inverse_masses[member] = movers.forces.traits[atom].inverse_mass;
    });
    if (Count == 3 && group.site >= 0) {
      const Vector force = per_scale * movers.forces.raw(group.site);
      each([&](int member) { forces[member] += share_of(group, member) * force; });
    }
    invert();
  }

  template <class Work>
  HEADRACE_LANES_INLINE static void each(const Work& work) {
    times<Count>(work);
  }

  HEADRACE_LANES_INLINE static double share_of(const Group& group, int member) {
    return member == 0 ? 1 - 2 * group.site_weight : group.site_weight;
  }

  HEADRACE_LANES_INLINE double mass() const {
    double sum = 0;
    each([&](int member) { sum += 1 / inverse_masses[member]; });
    return sum;
  }

  /// Weighted by mass.
  HEADRACE_LANES_INLINE Vector mean(const Vectors& values) const {
    if constexpr (Count == 1) {
      return values[0];
    } else {
      Vector sum;
      each([&](int member) { sum += (1 / inverse_masses[member]) * values[member]; });
      return (1 / mass()) * sum;
    }
  }

  /// Takes out what would change a held length.
  HEADRACE_LANES_INLINE void confine(Vectors& rates) const {
    Numbers wanted{};
    times<Constraints>([&](int bond) { wanted[bond] = -dot(bonds_[bond], across(rates, bond)); });
    push(rates, wanted);
  }

  /// Corrects the ways that the atoms are to go. False if it cannot.
  HEADRACE_LANES_INLINE bool hold(Vectors& ways, const Group& group) const {
    constexpr double tolerance = 1e-9;
    for (int turn = 0; turn < 200; ++turn) {
      Numbers wanted{};
      bool is_held = true;
      times<Constraints>([&](int bond) {
        wanted[bond] = (group.squared_lengths[bond] - square(bonds_[bond] + across(ways, bond))) / 2;
        is_held = is_held && std::abs(wanted[bond]) < tolerance;
      });
      push(ways, wanted);
      if (is_held) {
        return true;
      }
    }
    return false;
  }

 private:
  static constexpr int room = Constraints > 0 ? Constraints : 1;
  using Numbers = std::array<double, room>;

  /// Unrolled, so that the arrays stay in registers.
  template <int Times, class Work>
  HEADRACE_LANES_INLINE static void times(const Work& work) {
    if constexpr (Times > 0) {
      times<Times - 1>(work);
      work(Times - 1);
    }
  }

  HEADRACE_LANES_INLINE static int head(int bond) { return bond < Count - 1 ? 0 : 1; }
  HEADRACE_LANES_INLINE static int tail(int bond) { return bond < Count - 1 ? bond + 1 : 2; }
  HEADRACE_LANES_INLINE static int sign(int member, int bond) {
    return member == head(bond) ? 1 : member == tail(bond) ? -1 : 0;
  }
  HEADRACE_LANES_INLINE static Vector across(const Vectors& values, int bond) {
    return values[head(bond)] - values[tail(bond)];
  }

  /// By Gauss and Jordan, in place. The matrix is positive definite.
  HEADRACE_LANES_INLINE void invert() {
    times<Constraints>([&](int bond) { bonds_[bond] = across(positions, bond); });
    times<Constraints>([&](int row) {
      times<Constraints>([&](int column) {
        inverse_[row][column] =
            dot(bonds_[row], bonds_[column]) * (inverse_masses[head(row)] * sign(head(row), column) -
                                                inverse_masses[tail(row)] * sign(tail(row), column));
      });
    });
    times<Constraints>([&](int pivot) {
      const double factor = 1 / inverse_[pivot][pivot];
      inverse_[pivot][pivot] = 1;
      times<Constraints>([&](int column) { inverse_[pivot][column] *= factor; });
      times<Constraints>([&](int row) {
        if (row != pivot) {
          const double amount = inverse_[row][pivot];
          inverse_[row][pivot] = 0;
          times<Constraints>([&](int column) { inverse_[row][column] -= amount * inverse_[pivot][column]; });
        }
      });
    });
  }

  /// Along the bonds, so that each one's product with the difference across it changes as wanted.
  HEADRACE_LANES_INLINE void push(Vectors& values, const Numbers& wanted) const {
    times<Constraints>([&](int bond) {
      double amount = 0;
      times<Constraints>([&](int other) { amount += inverse_[bond][other] * wanted[other]; });
      values[head(bond)] += (amount * inverse_masses[head(bond)]) * bonds_[bond];
      values[tail(bond)] -= (amount * inverse_masses[tail(bond)]) * bonds_[bond];
    });
  }

  std::array<Vector, room> bonds_;
  std::array<Numbers, room> inverse_;
};
