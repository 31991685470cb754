// Sums over a row that have the same bits on every device: eight running sums, each of every eighth term,
// which are then added as a tree. Nothing is fused, as the module is compiled without contraction. On a GPU
// each sum is a thread's.
//
// It stands for core/lanes/each_target.hpp, and like that has no guard.

#include "headrace/mining/table.hpp"
// It reads the including file again, so it comes last.
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(mining)

#ifdef HEADRACE_COMPILING_FOR_GPU

struct Eight {
  static constexpr int size = 8;
  int lane;

  HEADRACE_LANES_INLINE bool leads() const { return lane == 0; }

  HEADRACE_LANES_INLINE void meet() const { __syncwarp(0xffU << (threadIdx.x & 24)); }

  template <class T>
  HEADRACE_LANES_INLINE T total(T own) const {
    const unsigned together = 0xffU << (threadIdx.x & 24);
    own += __shfl_xor_sync(together, own, 4);
    own += __shfl_xor_sync(together, own, 2);
    return own + __shfl_xor_sync(together, own, 1);
  }

  template <class Term>
  HEADRACE_LANES_INLINE double sum(int count, const Term& term) const {
    double own = 0;
#pragma unroll 8
    for (int place = lane; place < count; place += size) {
      own += term(place);
    }
    return total(own);
  }
};

template <class Body>
void for_eights(Executor& executor, std::int64_t count, std::int64_t /*length*/, const Body& body) {
  kernel::for_each(dynamic_cast<GpuExecutor&>(executor), 8 * count, [=] HEADRACE_KERNEL(std::int64_t thread) {
    body(thread / 8, Eight{static_cast<int>(thread % 8)});
  });
}

#else

/// It goes along a row as in `for (int place = eight.lane; place < count; place += eight.size)`.
struct Eight {
  static constexpr int size = 1;
  static constexpr int lane = 0;

  static constexpr bool leads() { return true; }
  static void meet() {}

  template <class T>
  HEADRACE_LANES_INLINE T total(T own) const {
    return own;
  }

  template <class Term>
  HEADRACE_LANES_INLINE double sum(int count, const Term& term) const {
    using Four = double __attribute__((vector_size(32)));
    Four low{};
    Four high{};
    std::int64_t place = 0;
    for (; place + 8 <= count; place += 8) {
      low += Four{term(place), term(place + 1), term(place + 2), term(place + 3)};
      high += Four{term(place + 4), term(place + 5), term(place + 6), term(place + 7)};
    }
    if (place < count) {
      const auto rest = [&](int offset) { return place + offset < count ? term(place + offset) : 0.0; };
      low += Four{rest(0), rest(1), rest(2), rest(3)};
      high += Four{rest(4), rest(5), rest(6), 0};
    }
    low += high;
    return (low[0] + low[2]) + (low[1] + low[3]);
  }
};

/// Calls `body(item, eight)` for items of about that length.
template <class Body>
void for_eights(Executor& executor, std::int64_t count, std::int64_t length, const Body& body) {
  dynamic_cast<CpuExecutor&>(executor).parallel_for(count, 65536 / (length + 16) + 1,
                                                    [&](std::int64_t begin, std::int64_t end) {
                                                      const Body local = body;
                                                      for (std::int64_t item = begin; item < end; ++item) {
                                                        local(item, Eight());
                                                      }
                                                    });
}

#endif

template <class T>
HEADRACE_LANES_INLINE const T* row_of(const Matrix& matrix, std::int64_t row) {
  return static_cast<const T*>(matrix.values) + row * matrix.columns;
}

HEADRACE_LANES_END
