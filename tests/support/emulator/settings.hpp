#pragma once

#include <cstdint>

namespace headrace::emulator {

enum class Order : std::uint8_t { forward, reverse };

/// How the emulated GPU behaves. A launch keeps the settings that held when it was queued.
struct Settings {
  /// The order in which a block's warps run, and a warp's lanes. Each runs until it has to wait, so a read
  /// that lacks a barrier comes before its write in one of the two orders.
  Order thread_order = Order::forward;
  /// The order in which blocks start, and then take turns.
  Order block_order = Order::forward;
  /// How many blocks exist at once. Occupancy queries answer four whatever this is, as they would on a GPU
  /// that another program is using.
  int resident_blocks = 4;
  /// How long all threads may do nothing but wait before that is called a deadlock.
  double deadlock_seconds = 3;
};

/// BackendTest resets these before each test.
inline Settings& settings() {
  static Settings current;
  return current;
}

/// What fresh memory holds, and a shuffle from an absent lane gives. It is large and positive at every width,
/// so that taking a maximum does not hide it.
inline constexpr std::uint8_t poison_byte = 0x5a;

}  // namespace headrace::emulator
