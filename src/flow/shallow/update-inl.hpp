// A cell's new state from its fluxes: the slope, friction, the ground, and the peaks. It follows
// fluxes-inl.hpp. Friction is implicit, so it can stop a flow but never turn it, and a steady flow does not
// depend on the step.
HEADRACE_LANES_BEGIN(flow)

template <class T, bool Debris>
class Update {
  using V = Lanes<T>;

 public:
  HEADRACE_LANES_INLINE explicit Update(const ShallowStage<T>& stage)
      : stage_(&stage),
        step_(stage.clock->step),
        rain_(stage.clock->rain),
        time_(static_cast<T>(stage.clock->time)),
        fastest_{T{0}, T{0}},
        most_(T{0}) {}

  HEADRACE_LANES_INLINE void operator()(const Site<T>& site, const Water<T>& water, V rise, const Faces<T>& x,
                                        const Faces<T>& y) {
    const Water<T> in_row = x.gain(stage_->per_length[0]);
    const Water<T> in_column = y.gain(stage_->per_length[1]).turned();
    const V push_x = x.push(water.depth, stage_->per_length[0]);
    const V push_y = y.push(water.depth, stage_->per_length[1]);
    Water<T> sums{water.depth + step_ * (in_row.depth + in_column.depth),
                  water.depth * water.along + step_ * (in_row.along + in_column.along),
                  water.depth * water.across + step_ * (in_row.across + in_column.across)};
    Ground ground{};
    if constexpr (Debris) {
      ground = slide(site, water, push_x, push_y, turning<0>(site, x) + turning<1>(site, y), sums);
    } else {
      sums = {sums.depth + select(rise > T{-wall_rise / 2}, V(rain_), T{0}), sums.along + step_ * push_x,
              sums.across + step_ * push_y};
    }
    if (stage_->is_second) {
      sums = {T{0.5} * (sums.depth + site.read(stage_->state[0])),
              T{0.5} * (sums.along + site.read(stage_->state[1])),
              T{0.5} * (sums.across + site.read(stage_->state[2]))};
    }
    // This is for rounding alone. It lets a NaN through.
    sums.depth = select(sums.depth < T{0}, V(T{0}), sums.depth);
    Water<T> next = water_of<T>(sums.depth, sums.along, sums.across);
    V speed = speed_of(next, ground);
    const V kept = kept_by_friction(site, next.depth, speed, ground, stage_->is_second ? step_ / 2 : step_);
    next = {next.depth, kept * next.along, kept * next.across};
    speed = kept * speed;
    if (stage_->is_second) {
      exchange(site, next, speed);
      note(site, next, speed, water.depth);
    }
    const std::array<T*, 3>& to = stage_->is_second ? stage_->state : stage_->middle;
    site.write(to[0], next.depth);
    site.write(to[1], next.depth * next.along);
    site.write(to[2], next.depth * next.across);
  }

  /// Of the cells so far, in the second stage. Anything that is not finite makes it infinite.
  HEADRACE_LANES_INLINE V fastest(int axis) const { return fastest_[axis]; }
  HEADRACE_LANES_INLINE bool saw_water() const { return any(most_ > T{0}); }

 private:
  struct Ground {
    V slope[2];
    V cosine;
    V pressing;    ///< The acceleration onto the bed.
    V was_square;  ///< Of the speed.
  };

  /// The vertical momentum that the bed must give what enters, to turn it from its neighbour's slope to this
  /// one. On a smooth bed that is the weight of the curvature. At a kink it is an impact, which can only lose
  /// energy.
  template <int Axis>
  HEADRACE_LANES_INLINE V turning(const Site<T>& site, const Faces<T>& faces) const {
    const T* const along = stage_->slope[Axis];
    const T* const across = stage_->slope[1 - Axis];
    const std::int64_t next = stage_->grid.stride[Axis];
    const V from_below = faces.below.along * (site.read(along) - site.read(along, -next)) +
                         faces.below.across * (site.read(across) - site.read(across, -next));
    const V from_above = faces.above.along * (site.read(along, next) - site.read(along)) +
                         faces.above.across * (site.read(across, next) - site.read(across));
    return stage_->per_length[Axis] * (select(faces.below.mass > T{0}, from_below, T{0}) +
                                       select(faces.above.mass < T{0}, from_above, T{0}));
  }

  /// The forces act along the bed, and these are their horizontal parts.
  HEADRACE_LANES_INLINE Ground slide(const Site<T>& site, const Water<T>& water, V push_x, V push_y, V turned,
                                     Water<T>& sums) const {
    const V slope_x = site.read(stage_->slope[0]);
    const V slope_y = site.read(stage_->slope[1]);
    const V flatness = inverse(T{1} + slope_x * slope_x + slope_y * slope_y);
    const V load = T{gravity} + turned * inverse(maximum(maximum(sums.depth, water.depth), T{dry_depth}));
    const V downhill = flatness * (push_x * slope_x + push_y * slope_y) + T{gravity} * water.depth + turned;
    sums.along = sums.along + step_ * flatness * (push_x - downhill * slope_x);
    sums.across = sums.across + step_ * flatness * (push_y - downhill * slope_y);
    const V climb = water.along * slope_x + water.across * slope_y;
    const V cosine = root(flatness);
    return {{slope_x, slope_y},
            cosine,
            maximum(load, T{0}) * cosine,
            water.along * water.along + water.across * water.across + climb * climb};
  }

  HEADRACE_LANES_INLINE V speed_of(const Water<T>& water, const Ground& ground) const {
    V square = water.along * water.along + water.across * water.across;
    if constexpr (Debris) {
      const V climb = water.along * ground.slope[0] + water.across * ground.slope[1];
      square = square + climb * climb;
    }
    return root(square);
  }

  /// The share of the speed that is left. The new one is the root of a quadratic.
  HEADRACE_LANES_INLINE V kept_by_friction(const Site<T>& site, V depth, V speed, const Ground& ground,
                                           T step) const {
    const Resistance<T>& law = stage_->resistance;
    const bool has_manning = law.manning > 0 || stage_->manning != nullptr;
    if (!Debris && !has_manning) {
      return T{1};
    }
    const V thickness = maximum(Debris ? depth * ground.cosine : depth, T{dry_depth / 8});
    V quadratic = T{0};
    if (has_manning) {
      const V factor = inverse_cube_root(thickness);
      quadratic = (stage_->manning != nullptr ? site.read(stage_->manning) : V(law.manning)) *
                  (factor * factor) * (factor * factor);
    }
    if constexpr (!Debris) {
      return T{2} * inverse(T{1} + root(T{1} + 4 * step * quadratic * speed));
    } else {
      const V per_thickness = inverse(thickness);
      V mu = law.mu;
      V turbulent = law.turbulent;
      if (law.kappa > 0) {
        const V weight = law.rs0 * ground.pressing * thickness;
        mu = mu * (T{1} + weight * inverse(maximum(weight + ground.was_square, T{1e-30F})));
        const V profile = logarithm(maximum(thickness * (1 / law.roughness), T{1})) * (1 / law.kappa) + law.b;
        turbulent = inverse(profile * profile);
      }
      quadratic = quadratic + turbulent * per_thickness;
      const V left = maximum(speed - step * (mu * ground.pressing + law.yield * per_thickness), T{0});
      const V linear = T{1} + step * law.viscous * per_thickness * per_thickness;
      return T{2} * left *
             inverse(maximum(speed, T{1e-30F}) *
                     (linear + root(linear * linear + 4 * step * quadratic * left)));
    }
  }

  /// What seeps away takes its momentum along, and what is entrained brings none.
  HEADRACE_LANES_INLINE void exchange(const Site<T>& site, Water<T>& water, V& speed) const {
    if (stage_->exchanged == nullptr) {
      return;
    }
    const V bound = stage_->bounds != nullptr ? site.read(stage_->bounds) : V(stage_->bound);
    const V before = site.read(stage_->exchanged);
    V depth = water.depth - minimum(water.depth, step_ * bound);
    if constexpr (Debris) {
      const V steepness = root(T{1} + site.read(stage_->slope[0]) * site.read(stage_->slope[0]) +
                               site.read(stage_->slope[1]) * site.read(stage_->slope[1]));
      const V taken = minimum(step_ * stage_->entrainment * speed * steepness, maximum(bound - before, T{0}));
      // A film takes up no more than its own depth in a step.
      depth = water.depth + select(water.depth > T{0.01F}, minimum(taken, water.depth), T{0});
      const V share = water.depth * inverse(maximum(depth, T{dry_depth}));
      water = {water.depth, share * water.along, share * water.across};
      speed = share * speed;
    }
    site.write(stage_->exchanged, before + magnitude(depth - water.depth));
    water.depth = depth;
  }

  HEADRACE_LANES_INLINE void note(const Site<T>& site, const Water<T>& water, V speed, V middle_depth) {
    const V wave = root(T{gravity} * water.depth);
    const Truths<T> is_finite =
        wave + magnitude(water.along) + magnitude(water.across) < std::numeric_limits<T>::infinity();
    fastest_[0] = maximum(fastest_[0], site.own(select(is_finite, magnitude(water.along) + wave,
                                                       std::numeric_limits<T>::infinity())));
    fastest_[1] = maximum(fastest_[1], site.own(magnitude(water.across) + wave));
    most_ = maximum(most_, site.own(water.depth + middle_depth));
    const V peak = site.read(stage_->peak_depth);
    const Truths<T> is_wet = water.depth > stage_->wet_depth;
    site.write_if(both(is_wet, speed > site.read(stage_->peak_speed)), stage_->peak_speed, speed);
    site.write_if(both(is_wet, peak <= stage_->wet_depth), stage_->arrival, time_);
    site.write_if(water.depth > peak, stage_->peak_depth, water.depth);
  }

  const ShallowStage<T>* stage_;
  T step_;
  T rain_;
  T time_;
  V fastest_[2];
  V most_;
};

HEADRACE_LANES_END
