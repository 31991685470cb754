// The finite volumes along one axis: limited slopes, the hydrostatic reconstruction of Chen and Noelle
// (2017), and the HLL flux. Debris has the fluxes of a flat bed, and the slope as a force. See
// each_target.hpp.
HEADRACE_LANES_BEGIN(flow)

template <class T>
struct Water {
  Lanes<T> depth;
  Lanes<T> along;
  Lanes<T> across;

  /// For the other axis.
  HEADRACE_LANES_INLINE Water turned() const { return {depth, across, along}; }
};

/// From a cell's centre to its upper face.
template <class T>
struct Slopes {
  Lanes<T> depth;
  Lanes<T> level;
  Lanes<T> along;
  Lanes<T> across;
};

/// The pushes are the pressure at the face beyond what the cell
/// below and the cell above have there themselves, so they vanish in still water.
template <class T>
struct Flux {
  Lanes<T> mass;
  Lanes<T> along;
  Lanes<T> across;
  Lanes<T> push_below;
  Lanes<T> push_above;
};

template <class T>
HEADRACE_LANES_INLINE Water<T> water_of(Lanes<T> depth, Lanes<T> along, Lanes<T> across) {
  const Lanes<T> per_depth = select(depth > T{dry_depth}, inverse(maximum(depth, T{dry_depth})), T{0});
  return {depth, along * per_depth, across * per_depth};
}

template <class T>
HEADRACE_LANES_INLINE Truths<T> is_wall(Lanes<T> rise) {
  return magnitude(rise) > T{wall_rise / 2};
}

/// Half of the generalised minmod slope: `reach` is 1/2 for minmod itself, and at most 1.
template <class T>
HEADRACE_LANES_INLINE Lanes<T> limited(Lanes<T> below, Lanes<T> above, Lanes<T> reach) {
  const Lanes<T> floor = reach * minimum(maximum(below, above), T{0});
  const Lanes<T> ceiling = reach * maximum(minimum(below, above), T{0});
  return minimum(maximum(T{0.25} * (below + above), floor), ceiling);
}

/// Where the water is thinner than the bed's steps it takes minmod, whose faces never rise against the flow.
template <class T, bool Debris>
HEADRACE_LANES_INLINE Slopes<T> slopes_of(const Water<T>& below, const Water<T>& own, const Water<T>& above,
                                          Lanes<T> rise_below, Lanes<T> rise_above) {
  const Lanes<T> step = maximum(magnitude(rise_below), magnitude(rise_above));
  Lanes<T> reach = T{0.9F};
  if constexpr (!Debris) {
    reach = select(minimum(minimum(below.depth, own.depth), above.depth) < step, Lanes<T>(T{0.5}), reach);
  }
  reach = select(both(own.depth > T{dry_depth}, step < T{wall_rise / 2}), reach, T{0});
  const Lanes<T> from_below = own.depth - below.depth;
  const Lanes<T> to_above = above.depth - own.depth;
  const Lanes<T> depth = limited<T>(from_below, to_above, reach);
  return {depth, Debris ? depth : limited<T>(from_below + rise_below, to_above + rise_above, reach),
          limited<T>(own.along - below.along, above.along - own.along, reach),
          limited<T>(own.across - below.across, above.across - own.across, reach)};
}

/// What leaves a cell is at most `cap` times its depth at the face, which keeps that from falling below 0.
template <class T, bool Debris>
HEADRACE_LANES_INLINE Flux<T> flux_between(const Water<T>& below, const Slopes<T>& below_slopes,
                                           const Water<T>& above, const Slopes<T>& above_slopes,
                                           Lanes<T> rise, T per_length, T cap) {
  using V = Lanes<T>;
  constexpr T half_gravity = gravity / 2;
  const Water<T> low{below.depth + below_slopes.depth, below.along + below_slopes.along,
                     below.across + below_slopes.across};
  const Water<T> high{above.depth - above_slopes.depth, above.along - above_slopes.along,
                      above.across - above_slopes.across};
  Truths<T> is_closed = is_wall<T>(rise);
  const V step = select(is_closed, V(T{0}), rise);
  V low_depth = low.depth;
  V high_depth = high.depth;
  V low_push = -T{0};
  V high_push = -T{0};
  V weight = T{gravity};
  if constexpr (Debris) {
    const V flatness = inverse(T{1} + (per_length * step) * (per_length * step));
    weight = weight * flatness * flatness;
  } else {
    // Heights are from the level on the lower side.
    const V level = ((above.depth - below.depth) + step) - (below_slopes.level + above_slopes.level);
    const V bed = minimum(maximum(-low.depth, level - high.depth), minimum(level, T{0}));
    low_depth = select(is_closed, low.depth, minimum(-bed, low.depth));
    high_depth = select(is_closed, high.depth, minimum(level - bed, high.depth));
    // Water that runs into a bank gives it its momentum: all at 1 in 2, and next to none on a beach.
    const V steepness = minimum((2 * per_length * step) * (2 * per_length * step), T{1});
    low_push = half_gravity * (low.depth + low_depth) * (bed + low_depth) +
               steepness * (low.depth - low_depth) * low.along * maximum(low.along, T{0});
    high_push = half_gravity * (high.depth + high_depth) * ((bed - level) + high_depth) +
                steepness * (high.depth - high_depth) * high.along * minimum(high.along, T{0});
  }
  const V low_wave = root(weight * low_depth);
  const V high_wave = root(weight * high_depth);
  const V slowest = minimum(minimum(low.along - low_wave, high.along - high_wave), T{0});
  const V fastest = maximum(maximum(low.along + low_wave, high.along + high_wave), T{0});
  const V per_spread = inverse(maximum(fastest - slowest, T{1e-20F}));
  const V low_share = fastest * per_spread;
  const V high_share = -slowest * per_spread;
  const V pressure_step = half_gravity * (high_depth - low_depth) * (high_depth + low_depth);
  // A wall pushes back as the mirror image would.
  low_push = select(is_closed, low.depth * low.along * (low.along + magnitude(low.along) + low_wave),
                    low_push + high_share * pressure_step);
  high_push = select(is_closed, high.depth * high.along * (high.along - magnitude(high.along) - high_wave),
                     high_push - low_share * pressure_step);
  if constexpr (Debris) {
    // The flux would smooth a deposit away.
    is_closed = either(is_closed, magnitude(below.along) + magnitude(below.across) + magnitude(above.along) +
                                          magnitude(above.across) <=
                                      T{0});
  }
  const V upward =
      select(is_closed, V(T{0}), minimum(low_share * low_depth * (low.along - slowest), cap * low.depth));
  const V downward =
      select(is_closed, V(T{0}), minimum(high_share * high_depth * (fastest - high.along), cap * high.depth));
  const V mass = upward - downward;
  return {mass, upward * low.along - downward * high.along,
          mass * select(mass > T{0}, low.across, high.across), low_push, high_push};
}

/// What a cell has along one axis.
template <class T>
struct Faces {
  Flux<T> below;
  Flux<T> above;
  Lanes<T> level_slope;

  HEADRACE_LANES_INLINE Water<T> gain(T per_length) const {
    return {per_length * (below.mass - above.mass), per_length * (below.along - above.along),
            per_length * (below.across - above.across)};
  }
  HEADRACE_LANES_INLINE Lanes<T> push(Lanes<T> depth, T per_length) const {
    return per_length * (below.push_above - above.push_below - T{2 * gravity} * depth * level_slope);
  }
};

HEADRACE_LANES_END
