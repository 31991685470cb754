// Tersoff's energy of an atom, U = 1/2 sum_j cut(r_j) (A exp(-lambda1 r_j) - b_j B exp(-lambda2 r_j)), and
// its slope along the way to each neighbour. A lane has one atom. The forms are arranged so that nothing
// cancels or overflows in single precision.

/// The parameters of one triple of types in each lane.
template <class T, bool Many>
struct Parameters {
  const TersoffJob<T>* job;
  Lanes<T> row;

  HEADRACE_LANES_INLINE Lanes<T> operator[](TersoffColumn column) const {
    if constexpr (Many) {
      return pick(job->table + column * job->types * job->types * job->types, row);
    } else {
      return job->first[column];
    }
  }
};

template <class T>
struct WithSlope {
  Lanes<T> value;
  Lanes<T> slope;
};

/// Taylor's series of the cosine, or of the sine over its angle, in the square of an angle of up to 90
/// degrees.
template <class T>
constexpr auto series_from(int power) {
  std::array<T, std::is_same_v<T, float> ? 8 : 12> factors{};
  double factor = 1;
  for (T& each : factors) {
    each = static_cast<T>(factor);
    factor /= -(power + 1) * (power + 2);
    power += 2;
  }
  return factors;
}

template <class T, bool Many>
HEADRACE_LANES_INLINE WithSlope<T> cutoff_function(const Parameters<T, Many>& of, Lanes<T> distance) {
  constexpr T right_angle = std::numbers::pi_v<T> / 2;
  const Lanes<T> rate = of[rate_column];
  const Lanes<T> angle = (distance - of[middle_column]) * rate;
  const WithSlope<T> outside{select(angle < T{0}, Lanes<T>(T{1}), T{0}), T{0}};
  const Truths<T> is_within = magnitude(angle) < right_angle;
  if (!any(is_within)) {
    return outside;
  }
  constexpr auto sine = series_from<T>(1);
  constexpr auto cosine = series_from<T>(0);
  return {select(is_within, T{0.5} - T{0.5} * angle * polynomial(sine, angle * angle), outside.value),
          select(is_within, T{-0.5} * rate * polynomial(cosine, angle * angle), T{0})};
}

/// b = (1 + (beta zeta)^n)^(-1/2n), and its slope with zeta.
template <class T, bool Many>
HEADRACE_LANES_INLINE WithSlope<T> bond_order(const Parameters<T, Many>& of, Lanes<T> zeta) {
  constexpr T least = 1e-30F;
  const Lanes<T> scaled = of[beta_column] * zeta;
  const Truths<T> counts = scaled > least;
  const Lanes<T> exponent = of[power_column] * logarithm(maximum(scaled, least));
  const Lanes<T> small = exponential(maximum(-magnitude(exponent), T{-80}));
  const Lanes<T> order =
      exponential(of[outer_power_column] * (maximum(exponent, T{0}) + logarithm(T{1} + small)));
  const Lanes<T> slope = T{-0.5} * order * select(exponent > T{0}, Lanes<T>(T{1}), small) *
                         inverse((T{1} + small) * maximum(zeta, least));
  return {select(counts, order, T{1}), select(counts, slope, T{0})};
}

/// An atom with up to `Most` bonds. With `Fixed` all loops run that far, and are unrolled.
template <class T, bool Many, int Most, bool Fixed>
class Star {
 public:
  struct Bond {
    Triple<T> direction;
    Lanes<T> length;
    Lanes<T> inverse_length;
    Lanes<T> type;
    WithSlope<T> cut;
    Triple<T> slope;  ///< Of the energy.
  };

  std::array<Bond, Most> bonds;

  HEADRACE_LANES_INLINE Star(const TersoffJob<T>& job, Lanes<T> type, int count)
      : job_(&job), type_(type), count_(count) {}

  template <class Work>
  HEADRACE_LANES_INLINE void each(const Work& work) const {
    if constexpr (Fixed) {
      HEADRACE_LANES_UNROLL
      for (int bond = 0; bond < Most; ++bond) {
        work(bond);
      }
    } else {
      for (int bond = 0; bond < count_; ++bond) {
        work(bond);
      }
    }
  }

  /// A lane that lacks the bond has one beyond the cutoff.
  HEADRACE_LANES_INLINE void set(int number, const Triple<T>& to, Lanes<T> type) {
    Bond& bond = bonds[number];
    const Lanes<T> squared = to.dot(to);
    bond.inverse_length = inverse_root(squared);
    bond.length = squared * bond.inverse_length;
    bond.direction = to * bond.inverse_length;
    bond.type = type;
    bond.cut = cutoff_function(parameters(bond, bond), bond.length);
    bond.slope = Triple<T>::zero();
  }

  /// Fills in the slopes.
  HEADRACE_LANES_INLINE Lanes<T> energy() {
    Lanes<T> sum = T{0};
    each([&](int bond) { sum = sum + energy_of(bond); });
    return sum;
  }

 private:
  /// One neighbour's part of another's zeta, with its slopes.
  struct Bending {
    Lanes<T> cosine;
    Lanes<T> by_cosine;
    Lanes<T> by_length;  ///< With the length of the bond that bends.
  };

  HEADRACE_LANES_INLINE Parameters<T, Many> parameters(const Bond& bond, const Bond& other) const {
    const auto types = static_cast<T>(job_->types);
    return {job_, (type_ * types + bond.type) * types + other.type};
  }

  HEADRACE_LANES_INLINE Bending bend(const Bond& bond, const Bond& other, WithSlope<T>& zeta) const {
    const Parameters<T, Many> of = parameters(bond, other);
    const WithSlope<T> cut = Many ? cutoff_function(of, other.length) : other.cut;
    const Lanes<T> cosine = bond.direction.dot(other.direction);
    const Lanes<T> offset = cosine - of[cosine_column];
    const Lanes<T> d_squared = of[d_squared_column];
    const Lanes<T> share = inverse(d_squared + offset * offset);
    const Lanes<T> leaning = of[bend_column] * offset * share;
    Lanes<T> angular = of[gamma_column] + leaning * offset;
    Lanes<T> angular_slope = T{2} * leaning * d_squared * share;
    Lanes<T> by_difference = T{0};
    if (job_->has_lambda3) {
      const Lanes<T> difference = bond.length - other.length;
      const Lanes<T> linear = of[linear_column];
      const Lanes<T> cubic = of[cubic_column] * difference * difference;
      constexpr T bound = std::is_same_v<T, float> ? 40 : 69;
      const Lanes<T> growth = exponential(minimum(maximum((linear + cubic) * difference, -bound), bound));
      angular = angular * growth;
      angular_slope = angular_slope * growth;
      by_difference = cut.value * angular * (linear + T{3} * cubic);
    }
    zeta = {zeta.value + cut.value * angular, zeta.slope + by_difference};
    return {cosine, cut.value * angular_slope, cut.slope * angular - by_difference};
  }

  HEADRACE_LANES_INLINE Lanes<T> energy_of(int number) {
    Bond& bond = bonds[number];
    std::array<Bending, Most> bendings;
    WithSlope<T> zeta{T{0}, T{0}};
    each([&](int other) {
      if (other != number) {
        bendings[other] = bend(bond, bonds[other], zeta);
      }
    });
    const Parameters<T, Many> of = parameters(bond, bond);
    const WithSlope<T> order = bond_order(of, zeta.value);
    const Lanes<T> lambda1 = of[lambda1_column];
    const Lanes<T> lambda2 = of[lambda2_column];
    const Lanes<T> repulsion = of[repulsion_column] * exponential(-lambda1 * bond.length);
    const Lanes<T> attraction = of[attraction_column] * exponential(-lambda2 * bond.length);
    const Lanes<T> pair = repulsion - order.value * attraction;
    const Lanes<T> by_zeta = -bond.cut.value * attraction * order.slope;
    Lanes<T> along = bond.cut.slope * pair +
                     bond.cut.value * (lambda2 * order.value * attraction - lambda1 * repulsion) +
                     by_zeta * zeta.slope;
    each([&](int each_other) {
      if (each_other != number) {
        Bond& other = bonds[each_other];
        const Bending& bending = bendings[each_other];
        const Lanes<T> turns_this = by_zeta * bending.by_cosine * bond.inverse_length;
        const Lanes<T> turns_other = by_zeta * bending.by_cosine * other.inverse_length;
        along = along - turns_this * bending.cosine;
        bond.slope.add(other.direction, turns_this);
        other.slope.add(bond.direction, turns_other);
        other.slope.add(other.direction, by_zeta * bending.by_length - turns_other * bending.cosine);
      }
    });
    bond.slope.add(bond.direction, along);
    return bond.cut.value * pair;
  }

  const TersoffJob<T>* job_;
  Lanes<T> type_;
  int count_;
};
