// Lanes that are a vector of Highway's, with the operators of a number. See each_target.hpp.
HEADRACE_FLOW_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
inline constexpr int lane_count = static_cast<int>(hn::MaxLanes(Tag<T>()));

template <class T>
struct Lanes {
  hn::Vec<Tag<T>> raw;

  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<Tag<T>> vector) : raw(vector) {}
  HWY_INLINE Lanes(T value) : raw(hn::Set(Tag<T>(), value)) {}
};

template <class T>
struct Truths {
  hn::Mask<Tag<T>> raw;
};

/// A second operand may be a number.
template <class T>
using Operand = std::type_identity_t<Lanes<T>>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_FLOW_OPERATOR(sign, Result, function)                              \
  template <class T>                                                                \
  HWY_INLINE Result<T> operator sign(Lanes<T> one, Operand<T> other) {              \
    return {hn::function(one.raw, other.raw)};                                      \
  }                                                                                 \
  template <class T>                                                                \
  HWY_INLINE Result<T> operator sign(std::type_identity_t<T> one, Lanes<T> other) { \
    return {hn::function(Lanes<T>(one).raw, other.raw)};                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FLOW_OPERATOR(+, Lanes, Add)
HEADRACE_FLOW_OPERATOR(-, Lanes, Sub)
HEADRACE_FLOW_OPERATOR(*, Lanes, Mul)
HEADRACE_FLOW_OPERATOR(/, Lanes, Div)
HEADRACE_FLOW_OPERATOR(<, Truths, Lt)
HEADRACE_FLOW_OPERATOR(<=, Truths, Le)
HEADRACE_FLOW_OPERATOR(>, Truths, Gt)
HEADRACE_FLOW_OPERATOR(>=, Truths, Ge)

template <class T>
HWY_INLINE Lanes<T> operator-(Lanes<T> value) {
  return hn::Neg(value.raw);
}

template <class T>
HWY_INLINE Truths<T> operator!(Truths<T> which) {
  return {hn::Not(which.raw)};
}

template <class T>
HWY_INLINE Truths<T> both(Truths<T> one, Truths<T> other) {
  return {hn::And(one.raw, other.raw)};
}

template <class T>
HWY_INLINE Truths<T> either(Truths<T> one, Truths<T> other) {
  return {hn::Or(one.raw, other.raw)};
}

template <class T>
HWY_INLINE bool any(Truths<T> which) {
  return !hn::AllFalse(Tag<T>(), which.raw);
}

/// Of NaN and a number, these two may give either.
template <class T>
HWY_INLINE Lanes<T> minimum(Lanes<T> one, Operand<T> other) {
  return hn::Min(one.raw, other.raw);
}

template <class T>
HWY_INLINE Lanes<T> maximum(Lanes<T> one, Operand<T> other) {
  return hn::Max(one.raw, other.raw);
}

template <class T>
HWY_INLINE Lanes<T> magnitude(Lanes<T> value) {
  return hn::Abs(value.raw);
}

template <class T>
HWY_INLINE Lanes<T> select(Truths<T> which, Operand<T> yes, Operand<T> no) {
  return hn::IfThenElse(which.raw, yes.raw, no.raw);
}

template <class T>
HWY_INLINE Lanes<T> root(Lanes<T> value) {
  return hn::Sqrt(value.raw);
}

template <class T>
HWY_INLINE Lanes<T> inverse(Lanes<T> value) {
  return T{1} / value;
}

/// Of a normal positive number, to nine digits. Its bits are nearly its logarithm, which gives Newton's
/// iteration a start within 4%.
template <class T>
HWY_INLINE Lanes<T> inverse_cube_root(Lanes<T> value) {
  const hn::RebindToSigned<Tag<T>> whole;
  constexpr T bits_of_one = std::bit_cast<hwy::MakeSigned<T>>(T{1});
  constexpr T bits_of_binade = std::int64_t{1} << (std::numeric_limits<T>::digits - 1);
  const Lanes<T> bits = hn::ConvertTo(Tag<T>(), hn::BitCast(whole, value.raw));
  const Lanes<T> guess = (4 * bits_of_one / 3 - T{0.066F} * bits_of_binade) - bits * (T{1} / 3);
  Lanes<T> result = hn::BitCast(Tag<T>(), hn::ConvertTo(whole, guess.raw));
  const Lanes<T> third = value * (T{1} / 3);
  for (int step = 0; step < 3; ++step) {
    result = result * (T{4} / 3 - (third * result) * (result * result));
  }
  return result;
}

/// Of a positive number.
template <class T>
HWY_INLINE Lanes<T> logarithm(Lanes<T> value) {
  return hn::Log(Tag<T>(), value.raw);
}

template <class T>
HWY_INLINE Lanes<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(T* to, Lanes<T> value) {
  hn::StoreU(value.raw, Tag<T>(), to);
}

/// Neighbouring cells of a row. At its end a vector is still read and computed whole, so that no cell's
/// rounding depends on its place.
template <class T>
struct Site {
  std::int64_t index;
  Cell cell;  ///< The first.
  int count;

  HWY_INLINE Lanes<T> read(const T* field, std::int64_t offset = 0) const {
    return load(field + offset + index);
  }
  HWY_INLINE void write(T* field, Lanes<T> value) const {
    if (HWY_LIKELY(count == lane_count<T>)) {
      store(field + index, value);
    } else {
      hn::BlendedStore(value.raw, hn::FirstN(Tag<T>(), count), Tag<T>(), field + index);
    }
  }
  HWY_INLINE void write_if(Truths<T> which, T* field, Lanes<T> value) const {
    if (any(which)) {
      write(field, select(which, value, read(field)));
    }
  }
  HWY_INLINE bool has(int column) const {
    return column >= 0 && static_cast<unsigned>(column - cell[0]) < static_cast<unsigned>(count);
  }
  /// The cell of one column, if it is among these, uses another field. Its place in the first is then free to
  /// be written.
  HWY_INLINE Lanes<T> read_but_for(int column, const T* instead, const T* field) const {
    if (HWY_UNLIKELY(has(column))) {
      return select(Truths<T>{hn::Eq(hn::Iota(Tag<T>(), 0), hn::Set(Tag<T>(), column - cell[0]))},
                    instead[index + column - cell[0]], read(field));
    }
    return read(field);
  }
  HWY_INLINE void write_but_for(int column, T* instead, T* field, Lanes<T> value) const {
    write(field, value);
    if (HWY_UNLIKELY(has(column))) {
      instead[index + column - cell[0]] = hn::ExtractLane(value.raw, column - cell[0]);
    }
  }
  /// Zero in the lanes beyond the row.
  HWY_INLINE Lanes<T> own(Lanes<T> value) const {
    return hn::IfThenElseZero(hn::FirstN(Tag<T>(), count), value.raw);
  }
  /// As `raise_to`.
  HWY_INLINE void raise(T* most, Lanes<T> value) const {
    if (any(!(own(value) <= kernel::atomic_load(*most)))) {
      for (int lane = 0; lane < count; ++lane) {
        raise_to(most, hn::ExtractLane(value.raw, lane));
      }
    }
  }
};

/// Calls `body` with a Site for all cells of some planes, in no particular order. If a pass goes
/// `backward` after one that did not, it begins with what is still in the cache.
template <class T, class Body>
void for_cells(Executor& executor, const Grid& grid, Planes planes, const Body& body, bool backward = false) {
  constexpr int cells_worth_a_thread = 8192;
  const Box box = grid.box(planes);
  const int columns = box.extent(0);
  const auto in_rows = [&](std::int64_t begin, std::int64_t end) {
    const WithoutSubnormals quick;
    const Body local = body;
    for (std::int64_t turn = begin; turn < end; ++turn) {
      Cell cell = box.cell((backward ? begin + end - 1 - turn : turn) * columns);
      for (; cell[0] < columns; cell[0] += lane_count<T>) {
        local(Site<T>{grid.index(cell), cell, std::min(lane_count<T>, columns - cell[0])});
      }
    }
  };
  dynamic_cast<CpuExecutor&>(executor).parallel_for(box.rows(), ceil_div(cells_worth_a_thread, columns),
                                                    in_rows);
}

HEADRACE_FLOW_END
