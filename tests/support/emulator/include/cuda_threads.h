// How CUDA's threads meet: indices, barriers, shuffles, votes and atomics.
// Threads change over only inside these functions, so an atomic is a plain read and write.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cuda_arithmetic.h"
#include "cuda_vectors.h"

inline constexpr int warpSize = 32;

// The scheduler sets these for the running thread.
inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

namespace headrace::emulator {

enum class Collective : std::uint8_t { meet, shuffle, vote, add, minimum, maximum, bit_and, bit_or };

struct CallSite {
  const char* file;
  int line;
};

struct BarrierVotes {
  int threads = 0;
  int in_favour = 0;
};

unsigned char* shared_memory();
int lane();
/// Waits for the lanes in `mask`. Returns the value of the lane `source`, or all the values combined.
std::int64_t collect(Collective operation, unsigned mask, std::int64_t value, int source = 0);
BarrierVotes wait_at_barrier(bool vote, CallSite site);
/// Lets all other threads and blocks run.
void sleep();
/// Tells the deadlock detector of a write that another thread may be waiting for.
void note_write(bool changed);

template <class T>
T shuffle(unsigned mask, T value, int source) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::int64_t));
  std::int64_t word = 0;
  std::memcpy(&word, &value, sizeof(T));
  word = collect(Collective::shuffle, mask, word, source);
  std::memcpy(&value, &word, sizeof(T));
  return value;
}

template <class T>
T reduce(Collective operation, unsigned mask, T value) {
  static_assert(std::is_same_v<T, int> || std::is_same_v<T, unsigned>);
  return static_cast<T>(collect(operation, mask, value));
}

template <class T>
T exchange(T* address, T value) {
  const T old = *address;
  *address = value;
  note_write(old != value);
  return old;
}

}  // namespace headrace::emulator

inline void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  headrace::emulator::wait_at_barrier(false, {file, line});
}

inline int __syncthreads_count(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return headrace::emulator::wait_at_barrier(vote != 0, {file, line}).in_favour;
}

inline int __syncthreads_or(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return __syncthreads_count(vote, file, line) != 0 ? 1 : 0;
}

inline int __syncthreads_and(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return __syncthreads_count(vote == 0 ? 1 : 0, file, line) == 0 ? 1 : 0;
}

inline void __syncwarp(unsigned mask = 0xffffffffU) {
  headrace::emulator::collect(headrace::emulator::Collective::meet, mask, 0);
}

inline void __nanosleep(unsigned /*nanoseconds*/) {
  headrace::emulator::sleep();
}

// Every write is seen at once here, so a missing fence is for compute-sanitizer and the GPU to find.
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}

// As in CUDA, a narrow value is shuffled as an int.
template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  const int first = headrace::emulator::lane() & -width;
  return headrace::emulator::shuffle(mask, +value, first + (source & (width - 1)));
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const int lane = headrace::emulator::lane();
  const int source = lane - static_cast<int>(distance % warpSize);
  return headrace::emulator::shuffle(mask, +value, source >= (lane & -width) ? source : lane);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const int lane = headrace::emulator::lane();
  const int source = lane + static_cast<int>(distance % warpSize);
  return headrace::emulator::shuffle(mask, +value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int flipped, int width = warpSize) {
  const int lane = headrace::emulator::lane();
  const int source = lane ^ (flipped & (warpSize - 1));
  return headrace::emulator::shuffle(mask, +value, source <= (lane | (width - 1)) ? source : lane);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  const unsigned bit = vote != 0 ? 1U << headrace::emulator::lane() : 0;
  return headrace::emulator::reduce(headrace::emulator::Collective::vote, mask, bit);
}

inline int __any_sync(unsigned mask, int vote) {
  return __ballot_sync(mask, vote) != 0 ? 1 : 0;
}

inline int __all_sync(unsigned mask, int vote) {
  return __ballot_sync(mask, vote == 0 ? 1 : 0) == 0 ? 1 : 0;
}

template <class T>
T __reduce_add_sync(unsigned mask, T value) {
  return headrace::emulator::reduce(headrace::emulator::Collective::add, mask, value);
}

template <class T>
T __reduce_min_sync(unsigned mask, T value) {
  return headrace::emulator::reduce(headrace::emulator::Collective::minimum, mask, value);
}

template <class T>
T __reduce_max_sync(unsigned mask, T value) {
  return headrace::emulator::reduce(headrace::emulator::Collective::maximum, mask, value);
}

inline unsigned __reduce_and_sync(unsigned mask, unsigned value) {
  return headrace::emulator::reduce(headrace::emulator::Collective::bit_and, mask, value);
}

inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  return headrace::emulator::reduce(headrace::emulator::Collective::bit_or, mask, value);
}

template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return headrace::emulator::exchange(address, value);
}

template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicExch(address, *address == expected ? value : *address);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return atomicExch(address, headrace::emulator::wrapping_sum(*address, value));
}

template <class T>
T atomicSub(T* address, std::type_identity_t<T> value) {
  return atomicAdd(address, static_cast<T>(0U - static_cast<unsigned>(value)));
}

template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return atomicExch(address, std::min(*address, value));
}

template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return atomicExch(address, std::max(*address, value));
}

template <class T>
T atomicAnd(T* address, std::type_identity_t<T> value) {
  return atomicExch(address, *address & value);
}

template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
  return atomicExch(address, *address | value);
}

// The loads and stores that name a cache policy.
template <class T>
T __ldg(const T* address) {
  return *address;
}

template <class T>
T __ldcg(const T* address) {
  return *address;
}

template <class T>
T __ldcs(const T* address) {
  return *address;
}

template <class T>
T __ldcv(const T* address) {
  return *address;
}

template <class T>
void __stcg(T* address, std::type_identity_t<T> value) {
  *address = value;
  headrace::emulator::note_write(true);
}

template <class T>
void __stcs(T* address, std::type_identity_t<T> value) {
  __stcg(address, value);
}

template <class T>
void __stwt(T* address, std::type_identity_t<T> value) {
  __stcg(address, value);
}
