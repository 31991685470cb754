// A crew that is one of Highway's vectors. See lanes.hpp.

template <class T>
HWY_INLINE Lanes<T> inverse_root(Lanes<T> value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if constexpr (std::is_same_v<T, float>) {
    const Lanes<T> guess = hn::ApproximateReciprocalSqrt(value.raw);
    return guess + guess * (0.5F - (0.5F * value * guess) * guess);
  } else
#endif
  {
    return T{1} / root(value);
  }
}

template <class T>
HWY_INLINE Lanes<T> exponential(Lanes<T> value) {
  return hn::Exp(Tag<T>(), value.raw);
}

template <class T>
HWY_INLINE Lanes<T> counting_from(int first) {
  return Lanes<T>(hn::Iota(Tag<T>(), 0)) + static_cast<T>(first);
}

/// Bit `n` is lane `n`.
template <class T>
HWY_INLINE std::uint32_t bits_of(Truths<T> which) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag<T>(), which.raw, bytes.data());
  return bytes[0] | bytes[1] << 8;
}

/// Copies those of a vector of words whose bits are set, and returns how many. It may write a whole vector.
HWY_INLINE int pack(const std::uint32_t* from, std::uint32_t bits, std::uint32_t* to) {
  const Tag<std::uint32_t> words;
#if HWY_TARGET == HWY_AVX2
  // Highway's own builds its table on the stack at every call.
  static constexpr auto orders = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (unsigned set = 0; set < table.size(); ++set) {
      for (unsigned lane = 0, place = 0; lane < 8; ++lane) {
        table[set][place] = static_cast<std::uint8_t>(lane);
        place += set >> lane & 1;
      }
    }
    return table;
  }();
  const auto order =
      hn::PromoteTo(words, hn::LoadU(hn::Rebind<std::uint8_t, decltype(words)>(), orders[bits].data()));
  hn::StoreU(hn::TableLookupLanes(hn::LoadU(words, from), hn::IndicesFromVec(words, order)), words, to);
#else
  const std::array<std::uint8_t, 8> bytes{static_cast<std::uint8_t>(bits),
                                          static_cast<std::uint8_t>(bits >> 8)};
  hn::StoreU(hn::Compress(hn::LoadU(words, from), hn::LoadMaskBits(words, bytes.data())), words, to);
#endif
  return static_cast<int>(hwy::PopCount(bits));
}

template <class T, class Places>
HWY_INLINE Lanes<T> pick_at(const T* table, Places places) {
  if constexpr (sizeof(T) == 4) {
    return hn::GatherIndex(Tag<T>(), table, places);
  } else {
    return hn::GatherIndex(Tag<T>(), table, hn::PromoteTo(hn::RebindToSigned<Tag<T>>(), places));
  }
}

template <class T>
HWY_INLINE Lanes<T> pick(const T* table, Lanes<T> places) {
  const hn::Rebind<std::int32_t, Tag<T>> whole;
  if constexpr (sizeof(T) == 4) {
    return pick_at(table, hn::ConvertTo(whole, places.raw));
  } else {
    return pick_at(table, hn::DemoteTo(whole, places.raw));
  }
}

template <class T>
HWY_INLINE Lanes<T> pick(const T* table, const std::uint32_t* places, std::uint32_t mask) {
  const hn::Rebind<std::int32_t, Tag<T>> whole;
  return pick_at(table, hn::And(hn::LoadU(whole, reinterpret_cast<const std::int32_t*>(places)),
                                hn::Set(whole, static_cast<std::int32_t>(mask))));
}

#if HWY_TARGET == HWY_SCALAR

template <class T>
HWY_INLINE Reach<T> reach(const Site<T>& own, const Site<T>* sites, const std::uint32_t* entries,
                          int type_bits, T unit) {
  return reach_one(own, sites[*entries >> type_bits], unit);
}

#else

/// Each 16 bytes of the vector come from one site: the first entry's, and then that of each entry which
/// begins as many lanes later as those bytes hold.
template <class Part, class T>
HWY_INLINE hn::Vec<Part> load_blocks(Part part, const Site<T>* sites, const std::uint32_t* entries,
                                     int type_bits, int offset) {
  constexpr int lanes = static_cast<int>(hn::MaxLanes(Part()));
  if constexpr (lanes * sizeof(T) == 16) {
    return hn::LoadU(part, reinterpret_cast<const T*>(sites + (*entries >> type_bits)) + offset);
  } else {
    const hn::Half<Part> half;
    return hn::Combine(part, load_blocks(half, sites, entries + lanes / 2, type_bits, offset),
                       load_blocks(half, sites, entries, type_bits, offset));
  }
}

/// Whole sites are loaded and transposed, which is quicker than gathering their members.
template <class T>
HWY_INLINE Reach<T> reach(const Site<T>& own, const Site<T>* sites, const std::uint32_t* entries,
                          int type_bits, T unit) {
  const Tag<T> tag;
  std::array<hn::Vec<Tag<T>>, 4> parts;
  constexpr int in_block = 16 / sizeof(T);
  HEADRACE_LANES_UNROLL
  for (int part = 0; part < 4; ++part) {
    parts[part] = load_blocks(tag, sites, entries + part % in_block, type_bits, part / in_block * in_block);
  }
  const auto first = hn::InterleaveLower(tag, parts[0], parts[1]);
  const auto second = hn::InterleaveUpper(tag, parts[0], parts[1]);
  const auto third = hn::InterleaveLower(tag, parts[2], parts[3]);
  const auto fourth = hn::InterleaveUpper(tag, parts[2], parts[3]);
  if constexpr (std::is_same_v<T, double>) {
    return {Triple<T>{first, second, third} - Triple<T>{own.x, own.y, own.z}, fourth};
  } else {
    const hn::Repartition<std::uint64_t, Tag<T>> pairs;
    const hn::RebindToSigned<Tag<T>> whole;
    const auto along = [&](auto coordinates, std::uint32_t from) -> Lanes<T> {
      const auto steps =
          hn::Sub(hn::BitCast(whole, coordinates), hn::Set(whole, static_cast<std::int32_t>(from)));
      return Lanes<T>(hn::ConvertTo(tag, steps)) * unit;
    };
    return {
        {along(hn::InterleaveLower(pairs, hn::BitCast(pairs, first), hn::BitCast(pairs, third)), own.x),
         along(hn::InterleaveUpper(pairs, hn::BitCast(pairs, first), hn::BitCast(pairs, third)), own.y),
         along(hn::InterleaveLower(pairs, hn::BitCast(pairs, second), hn::BitCast(pairs, fourth)), own.z)},
        hn::BitCast(tag, hn::InterleaveUpper(pairs, hn::BitCast(pairs, second), hn::BitCast(pairs, fourth)))};
  }
}

#endif

/// It goes along an item as in `for (int place = crew.lane; place < length; place += crew.size)`.
template <class T, int Threads>
struct Crew {
  static constexpr int size = lane_count<T>;
  static constexpr int lane = 0;
  static constexpr bool leads = true;  ///< Whether it writes the item's results.

  HWY_INLINE T sum(Lanes<T> value) const { return hn::GetLane(hn::SumOfLanes(Tag<T>(), value.raw)); }
};

/// Calls `body(item, crew)` for items of about that length. A GPU gives each so many threads.
template <class T, int Threads, class Body>
void for_crews(Executor& executor, int count, std::int64_t length, const Body& body) {
  constexpr std::int64_t pairs_worth_a_thread = 16384;
  const auto in_turn = [&](std::int64_t begin, std::int64_t end) {
    const WithoutSubnormals quick;
    const Body local = body;
    for (std::int64_t item = begin; item < end; ++item) {
      local(static_cast<int>(item), Crew<T, Threads>());
    }
  };
  dynamic_cast<CpuExecutor&>(executor).parallel_for(count, pairs_worth_a_thread / (length + 1) + 1, in_turn);
}
