// A map from integers that kernels fill and read. Like all of headrace/kernel, this is not a stable
// interface.
//
//     kernel::HashMap<std::uint64_t, std::int64_t> counts(executor, words.size());
//     kernel::for_each(executor, words.size(), [=, map = counts.view()] HEADRACE_KERNEL(std::int64_t index) {
//       if (std::int64_t* count = map.insert(words[index]).value) {
//         kernel::atomic_add(*count, 1);
//       }
//     });
//
// It is one array of slots, at most half full, with linear probing. A key takes a slot by compare-and-swap.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/hash.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::kernel {

template <class T>
concept MapKey = Number<T> && std::integral<T>;

/// A kernel's end of a HashMap. Any number of threads may call any of its methods at once. They make keys
/// safe, but not values: write one only if you inserted its key, or with atomics, and read it in a later
/// kernel.
template <MapKey Key, class Value>
class MapView {
 public:
  struct Slot {
    Key mark;
    Value value;
  };

  struct Entry {
    Key key;
    Value* value;
  };

  struct Insertion {
    Value* value = nullptr;  ///< Null if the map is full, which the host will be told.
    bool is_new = false;     ///< For one of the threads that insert a key.
  };

  /// The two keys that mark a slot as free or erased have slots of their own, before all others.
  static constexpr std::int64_t own_slots = 2;

  MapView(View<Slot> slots, std::uint32_t* overflowed) : slots_(slots), overflowed_(overflowed) {}

  /// Adds the key unless it is there. A new key's value has all bytes zero.
  HEADRACE_HOST_DEVICE Insertion insert(Key key) const {
    const Key mark = mark_of(key);
    for (Probe probe = first_probe(key); probe.left > 0; advance(probe)) {
      Slot& slot = slots_[probe.slot];
      Key found = atomic_load(slot.mark);
      if (found == free) {
        found = atomic_compare_exchange(slot.mark, free, mark);
      }
      if (found == free || found == mark) {
        return {&slot.value, found == free};
      }
    }
    atomic_exchange(*overflowed_, 1);
    return {};
  }

  /// Adds the key with this value, unless it is there. Tells whether it did.
  HEADRACE_HOST_DEVICE bool insert(Key key, const Value& value) const {
    const Insertion insertion = insert(key);
    if (insertion.is_new) {
      *insertion.value = value;
    }
    return insertion.is_new;
  }

  /// Null if the key is not there.
  HEADRACE_HOST_DEVICE Value* find(Key key) const {
    Slot* const slot = slot_of(key);
    return slot != nullptr ? &slot->value : nullptr;
  }

  /// True for one of the threads that erase a key that is there. No kernel may both insert and erase one key.
  /// The slot counts against the capacity until the next `rebuild`.
  HEADRACE_HOST_DEVICE bool erase(Key key) const {
    Slot* const slot = slot_of(key);
    const Key mark = mark_of(key);
    if (slot == nullptr || atomic_compare_exchange(slot->mark, mark, mark == key ? erased : free) != mark) {
      return false;
    }
    for (std::byte& byte : View(reinterpret_cast<std::byte*>(&slot->value), sizeof(Value))) {
      byte = std::byte{0};
    }
    return true;
  }

  HEADRACE_HOST_DEVICE std::int64_t slots() const { return slots_.size(); }

  /// The value is null if the slot has no entry.
  HEADRACE_HOST_DEVICE Entry entry_in(std::int64_t index) const {
    Slot& slot = slots_[index];
    const Key own_key = index == 0 ? free : erased;
    return {index < own_slots ? own_key : slot.mark,
            slot.mark == free || slot.mark == erased ? nullptr : &slot.value};
  }

 private:
  static constexpr Key free = 0;
  static constexpr Key erased = ~Key{0};
  /// No run is nearly so long while the capacity is kept, and beyond it a search must not take for ever.
  static constexpr int most_probes = 512;

  struct Probe {
    std::int64_t slot;
    int left;
  };

  HEADRACE_HOST_DEVICE static Key mark_of(Key key) { return key == free || key == erased ? 1 : key; }

  HEADRACE_HOST_DEVICE std::int64_t wrapped(std::uint64_t position) const {
    return own_slots + static_cast<std::int64_t>(position & (slots_.size() - own_slots - 1));
  }

  HEADRACE_HOST_DEVICE Probe first_probe(Key key) const {
    if (mark_of(key) != key) {
      return {key == free ? 0 : 1, 1};
    }
    return {wrapped(mix_bits(static_cast<std::uint64_t>(key))), most_probes};
  }

  HEADRACE_HOST_DEVICE void advance(Probe& probe) const {
    probe = {wrapped(probe.slot - own_slots + 1), probe.left - 1};
  }

  HEADRACE_HOST_DEVICE Slot* slot_of(Key key) const {
    for (Probe probe = first_probe(key); probe.left > 0; advance(probe)) {
      const Key found = atomic_load(slots_[probe.slot].mark);
      if (found == mark_of(key)) {
        return &slots_[probe.slot];
      }
      if (found == free) {
        break;
      }
    }
    return nullptr;
  }

  View<Slot> slots_;
  std::uint32_t* overflowed_;
};

/// It lives in an executor's memory, and must not outlive that. Its methods are for the host.
template <MapKey Key, class Value>
class HashMap {
 public:
  /// With room for at least `capacity` keys.
  HashMap(Executor& executor, std::int64_t capacity)
      : slots_(executor, slots_for(capacity)), overflowed_(executor, 1) {
    clear();
  }

  std::int64_t capacity() const { return (slots_.size() - Map::own_slots) / 2; }
  MapView<Key, Value> view() { return {slots_.view(), overflowed_.data()}; }

  void clear() {
    slots_.fill_bytes(0);
    overflowed_.fill_bytes(0);
  }

  /// Waits for the device, and throws ResourceError if a key has found no room.
  void check() const {
    if (overflowed_.download().front() != 0) {
      throw ResourceError("a hash map with room for " + std::to_string(capacity()) + " keys is full");
    }
  }

  /// All entries, in the order of their keys. It checks first.
  std::vector<std::pair<Key, Value>> download() const {
    check();
    std::vector<typename Map::Slot> slots = slots_.download();
    const Map on_host(view_of(slots), nullptr);
    std::vector<std::pair<Key, Value>> entries;
    for (std::int64_t index = 0; index < on_host.slots(); ++index) {
      if (const auto [key, value] = on_host.entry_in(index); value != nullptr) {
        entries.emplace_back(key, *value);
      }
    }
    std::ranges::sort(entries, {}, &std::pair<Key, Value>::first);
    return entries;
  }

 private:
  using Map = MapView<Key, Value>;

  static std::int64_t slots_for(std::int64_t capacity) {
    if (capacity < 0 || capacity > std::int64_t{1} << 56) {
      throw ResourceError("a hash map cannot have room for " + std::to_string(capacity) + " keys");
    }
    return Map::own_slots +
           2 * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(capacity)));
  }

  Buffer<typename Map::Slot> slots_;
  Buffer<std::uint32_t> overflowed_;
};

/// Calls `body(key, value)` for every entry, in no particular order. It checks first. The body may change the
/// value, but may not insert or erase.
template <class DeviceExecutor, class Key, class Value, class Body>
void for_each_entry(DeviceExecutor& executor, HashMap<Key, Value>& map, const Body& body) {
  map.check();
  const MapView<Key, Value> view = map.view();
  for_each(executor, view.slots(), [=] HEADRACE_KERNEL(std::int64_t index) {
    if (const auto [key, value] = view.entry_in(index); value != nullptr) {
      body(key, *value);
    }
  });
}

/// Moves the entries into a map of another capacity, and so frees the slots of erased keys. If they do not
/// fit it throws ResourceError, and leaves the map as it was.
template <class DeviceExecutor, class Key, class Value>
void rebuild(DeviceExecutor& executor, HashMap<Key, Value>& map, std::int64_t capacity) {
  HashMap<Key, Value> rebuilt(executor, capacity);
  const MapView<Key, Value> view = rebuilt.view();
  for_each_entry(executor, map,
                 [=] HEADRACE_KERNEL(Key key, const Value& value) { view.insert(key, value); });
  rebuilt.check();
  map = std::move(rebuilt);
}

}  // namespace headrace::kernel
