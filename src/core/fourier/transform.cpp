// A bundle of lines lies side by side in two buffers, between which Stockham's passes go back and forth. Its
// first half are the real parts, and its second the imaginary. On the CPU a half is a vector, so no lanes are
// ever shuffled. On a GPU a block has a bundle in shared memory, and a thread takes a butterfly of one pair
// of lines. So an axis costs one pass over memory, where a library's FFT would need the mixing passes beside
// it.
#include "core/fourier/transform.hpp"

#include "headrace/core/buffer.hpp"

#define HEADRACE_LANES_FILE "core/fourier/transform.cpp"
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(fourier)
namespace {

template <class T>
struct Wave {
  Lanes<T> real;
  Lanes<T> imaginary;

  HEADRACE_LANES_INLINE Wave operator+(const Wave& other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  HEADRACE_LANES_INLINE Wave operator-(const Wave& other) const {
    return {real - other.real, imaginary - other.imaginary};
  }
  HEADRACE_LANES_INLINE Wave operator*(T factor) const { return {real * factor, imaginary * factor}; }
  HEADRACE_LANES_INLINE Wave operator*(Complex<T> factor) const {
    return {real * factor.real - imaginary * factor.imaginary,
            real * factor.imaginary + imaginary * factor.real};
  }
  HEADRACE_LANES_INLINE Wave times_minus_i() const { return {imaginary, -real}; }
};

template <class T>
class Bundle {
 public:
  /// It has `2 << log_pairs` lines, and `room` has two buffers and a row for the shifts.
  HEADRACE_LANES_INLINE Bundle(const AxisTables<T>& tables, int log_pairs, T* room)
      : tables_(tables),
        log_pairs_(log_pairs),
        now_(room),
        next_(room + tables.length * pitch()),
        shifts_(next_ + tables.length * pitch()) {}

#ifdef HEADRACE_COMPILING_FOR_GPU
  __device__ int pairs() const { return 1 << log_pairs_; }
  /// The odd number keeps a line's elements in different banks.
  __device__ int pitch() const { return 2 * pairs() + 1; }

  template <class Work>
  HEADRACE_LANES_INLINE void each(int count, const Work& work) const {
    for (int item = static_cast<int>(threadIdx.x); item < count << log_pairs_;
         item += static_cast<int>(blockDim.x)) {
      work(item >> log_pairs_, item & (pairs() - 1));
    }
    __syncthreads();
  }
#else
  static constexpr int pairs() { return lane_count<T>; }
  static constexpr int pitch() { return 2 * pairs(); }

  template <class Work>
  HEADRACE_LANES_INLINE void each(int count, const Work& work) const {
    for (int item = 0; item < count; ++item) {
      work(item, 0);
    }
  }
#endif

  /// Where an element of the lines is, as a cell or as a wave. Makhoul's order makes a cosine transform an
  /// FFT.
  HEADRACE_LANES_INLINE T* row(int element, bool is_wave) const {
    const bool stays = is_wave || tables_.is_periodic;
    return now_ + (stays              ? element
                   : element % 2 == 0 ? element / 2
                                      : tables_.length - 1 - element / 2) *
                      pitch();
  }
  HEADRACE_LANES_INLINE T* shifts() const { return shifts_; }

  HEADRACE_LANES_INLINE void run(Direction direction) {
    for (int turn = direction == Direction::backward ? 1 : 0;
         turn < (direction == Direction::forward ? 1 : 2); ++turn) {
      if (turn == 1) {
        mix(tables_.backward);
      }
      fft();
      if (turn == 0) {
        mix(tables_.forward);
      }
      if (turn == 0 && direction == Direction::solve) {
        divide();
      }
    }
  }

 private:
  HEADRACE_LANES_INLINE Wave<T> get(int element, int pair) const {
    const T* const place = now_ + element * pitch() + pair;
    return {load(place), load(place + pairs())};
  }
  HEADRACE_LANES_INLINE void put(int element, int pair, const Wave<T>& wave) const {
    T* const place = next_ + element * pitch() + pair;
    store(place, wave.real);
    store(place + pairs(), wave.imaginary);
  }
  HEADRACE_LANES_INLINE void turn_over() {
    T* const done = next_;
    next_ = now_;
    now_ = done;
  }

  HEADRACE_LANES_INLINE void mix(const Complex<T>* factors) {
    each(tables_.length, [&](int wave, int pair) {
      put(wave, pair,
          get(wave, pair) * factors[2 * wave] +
              get(wave == 0 ? 0 : tables_.length - wave, pair) * factors[2 * wave + 1]);
    });
    turn_over();
  }

  /// The mean, whose eigenvalue is 0, becomes 0.
  HEADRACE_LANES_INLINE void divide() {
    each(tables_.length, [&](int wave, int pair) {
      const Lanes<T> one = tables_.eigenvalues[wave] + load(shifts_ + pair);
      const Lanes<T> other = tables_.eigenvalues[wave] + load(shifts_ + pairs() + pair);
      const Wave<T> value = get(wave, pair);
      put(wave, pair,
          {select(one < T{0}, value.real / one, T{0}), select(other < T{0}, value.imaginary / other, T{0})});
    });
    turn_over();
  }

  HEADRACE_LANES_INLINE void fft() {
    int odd = 3;
    for (int done = 1; done < tables_.length; turn_over()) {
      const int left = tables_.length / done;
      while (left % 2 != 0 && left % odd != 0) {
        odd += 2;
      }
      const int radix = left % 4 == 0 ? 4 : left % 2 == 0 ? 2 : odd;
      radix == 4 ? pass_of_four(done) : radix == 2 ? pass_of_two(done) : odd_pass(done, radix);
      done *= radix;
    }
  }

  /// `done` is the product of the earlier radices, which here is a power of two.
  HEADRACE_LANES_INLINE void pass_of_four(int done) const {
    const int quarter = tables_.length / 4;
    each(quarter, [&](int first, int pair) {
      const int turn = first & -done;
      const int out = first + 3 * turn;
      const Wave<T> even_sum = get(first, pair) + get(first + 2 * quarter, pair);
      const Wave<T> even_difference = get(first, pair) - get(first + 2 * quarter, pair);
      const Wave<T> odd_sum = get(first + quarter, pair) + get(first + 3 * quarter, pair);
      const Wave<T> odd_difference =
          (get(first + quarter, pair) - get(first + 3 * quarter, pair)).times_minus_i();
      put(out, pair, even_sum + odd_sum);
      put(out + done, pair, (even_difference + odd_difference) * tables_.roots[turn]);
      put(out + 2 * done, pair, (even_sum - odd_sum) * tables_.roots[2 * turn]);
      put(out + 3 * done, pair, (even_difference - odd_difference) * tables_.roots[3 * turn]);
    });
  }

  HEADRACE_LANES_INLINE void pass_of_two(int done) const {
    const int half = tables_.length / 2;
    each(half, [&](int first, int pair) {
      const int turn = first & -done;
      const Wave<T> one = get(first, pair);
      const Wave<T> other = get(first + half, pair);
      put(first + turn, pair, one + other);
      put(first + turn + done, pair, (one - other) * tables_.roots[turn]);
    });
  }

  /// An item gives two results of a butterfly, whose factors are conjugates.
  HEADRACE_LANES_INLINE void odd_pass(int done, int radix) const {
    const int part = tables_.length / radix;
    each(part * (radix / 2 + 1), [&](int item, int pair) {
      const int result = item / part;
      const int first = item - result * part;
      const int turn = first / done * done;
      const int out = first + (radix - 1) * turn;
      Wave<T> even = get(first, pair);
      Wave<T> odd{T{0}, T{0}};
      for (int input = 1, angle = result; input <= radix / 2;
           ++input, angle += angle + result < radix ? result : result - radix) {
        const Wave<T> one = get(first + input * part, pair);
        const Wave<T> other = get(first + (radix - input) * part, pair);
        const Complex<T> factor = tables_.roots[angle * part];
        even = even + (one + other) * factor.real;
        odd = odd + (one - other) * factor.imaginary;
      }
      put(out + result * done, pair, (even - odd.times_minus_i()) * tables_.roots[result * turn]);
      if (result > 0) {
        put(out + (radix - result) * done, pair,
            (even + odd.times_minus_i()) * tables_.roots[(radix - result) * turn]);
      }
    });
  }

  AxisTables<T> tables_;
  int log_pairs_;
  T* now_;
  T* next_;
  T* shifts_;
};

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr int threads = 256;

/// Neighbouring threads take neighbouring addresses, whether those are along a line or across the bundle.
template <class T, bool Loads>
__device__ void copy_lines(const Bundle<T>& bundle, const Lines<T>& lines, std::int64_t first, int length,
                           bool as_waves) {
  const int count = 2 * bundle.pairs();
  const int thread = static_cast<int>(threadIdx.x);
  const int sharers = threads / count;
  const int line = lines.stride == 1 ? thread / sharers : thread % count;
  const bool exists = first + line < lines.count;
  T* const values = lines.line(exists ? first + line : first);
#pragma unroll 4
  for (int element = lines.stride == 1 ? thread % sharers : thread / count; element < length;
       element += sharers) {
    if (Loads) {
      bundle.row(element, as_waves)[line] = exists ? values[element * lines.stride] : 0;
    } else if (exists) {
      values[element * lines.stride] = bundle.row(element, as_waves)[line];
    }
  }
  __syncthreads();
}

/// Lines too long for shared memory have `room` for each block.
template <class T, bool InShared>
__global__ void __launch_bounds__(threads, 4)
    transform_kernel(AxisTables<T> tables, Lines<T> lines, Direction direction, const T* shifts,
                     int log_pairs, T* room, std::int64_t each) {
  const int count = 2 << log_pairs;
  for (std::int64_t first = std::int64_t{blockIdx.x} * count; first < lines.count;
       first += std::int64_t{gridDim.x} * count) {
    Bundle<T> bundle(tables, log_pairs, InShared ? kernel::shared_memory<T>() : room + blockIdx.x * each);
    if (const int line = static_cast<int>(threadIdx.x); direction == Direction::solve && line < count) {
      bundle.shifts()[line] = first + line < lines.count ? shifts[first + line] : 0;
    }
    copy_lines<T, true>(bundle, lines, first, tables.length, direction == Direction::backward);
    bundle.run(direction);
    copy_lines<T, false>(bundle, lines, first, tables.length, direction == Direction::forward);
  }
}

template <class T>
void transform(Executor& executor, const AxisTables<T>& tables, const Lines<T>& lines, Direction direction,
               const T* shifts) {
  const GpuExecutor& gpu = kernel::as_gpu(executor);
  const auto size_of = [&](int log_pairs) {
    return (2 * std::int64_t{tables.length} + 1) * ((2 << log_pairs) + 1);
  };
  const auto fits = [&](int log_pairs) {
    return size_of(log_pairs) * std::int64_t{sizeof(T)} <= gpu.max_shared_memory();
  };
  // Wide bundles give every thread a butterfly, and narrow ones give every multiprocessor a bundle.
  int log_pairs = tables.length <= 128 ? 3 : 2;
  while (log_pairs > 0 &&
         (!fits(log_pairs) || lines.count < std::int64_t{gpu.multiprocessors()} << (log_pairs + 1))) {
    --log_pairs;
  }
  const std::int64_t bundles = ceil_div(lines.count, 2 << log_pairs);
  if (fits(log_pairs)) {
    kernel::launch(executor, transform_kernel<T, true>, {bundles, threads, size_of(log_pairs) * sizeof(T)},
                   tables, lines, direction, shifts, log_pairs, static_cast<T*>(nullptr), std::int64_t{0});
    return;
  }
  const std::int64_t blocks = std::min<std::int64_t>(bundles, 2 * gpu.multiprocessors());
  Buffer<T> room(executor, blocks * size_of(log_pairs));
  kernel::launch(executor, transform_kernel<T, false>, {blocks, threads}, tables, lines, direction, shifts,
                 log_pairs, room.data(), size_of(log_pairs));
}

#else

template <class T, bool Loads>
void copy_lines(const Bundle<T>& bundle, const Lines<T>& lines, std::int64_t first, int length,
                bool as_waves) {
  constexpr int count = 2 * lane_count<T>;
  const int there = static_cast<int>(std::min<std::int64_t>(count, lines.count - first));
  std::array<T*, count> starts{};
  for (int line = 0; line < there; ++line) {
    starts[line] = lines.line(first + line);
  }
  const bool are_neighbours =
      there == count && starts[count - 1] == starts[0] + count - 1 && lines.inner_stride == 1;
  for (int element = 0; element < length; ++element) {
    T* const row = bundle.row(element, as_waves);
    const std::int64_t offset = element * lines.stride;
    if (are_neighbours) {
      std::memcpy(Loads ? row : starts[0] + offset, Loads ? starts[0] + offset : row, count * sizeof(T));
      continue;
    }
    for (int line = 0; line < there; ++line) {
      (Loads ? row[line] : starts[line][offset]) = Loads ? starts[line][offset] : row[line];
    }
    if (Loads) {
      std::fill(row + there, row + count, 0);
    }
  }
}

template <class T>
void transform(Executor& executor, const AxisTables<T>& tables, const Lines<T>& lines, Direction direction,
               const T* shifts) {
  constexpr int count = 2 * lane_count<T>;
  const auto in_bundles = [&](std::int64_t begin, std::int64_t end) {
    const WithoutSubnormals quick;
    Buffer<T> room(executor, (2 * tables.length + 1) * count);
    for (std::int64_t first = begin * count; first < end * count; first += count) {
      Bundle<T> bundle(tables, 0, room.data());
      for (int line = 0; direction == Direction::solve && line < count; ++line) {
        bundle.shifts()[line] = first + line < lines.count ? shifts[first + line] : 0;
      }
      copy_lines<T, true>(bundle, lines, first, tables.length, direction == Direction::backward);
      bundle.run(direction);
      copy_lines<T, false>(bundle, lines, first, tables.length, direction == Direction::forward);
    }
  };
  dynamic_cast<CpuExecutor&>(executor).parallel_for(ceil_div(lines.count, count),
                                                    ceil_div(8192, count * tables.length), in_bundles);
}

#endif

std::tuple<Transform<float>, Transform<double>> all_transforms() {
  return {transform<float>, transform<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::fourier {

HEADRACE_LANES_EXPORT(all_transforms);

std::tuple<Transform<float>, Transform<double>> transforms(kernel::ThisExecutor& /*executor*/) {
  return HEADRACE_LANES_DISPATCH(all_transforms)();
}

}  // namespace headrace::fourier
#endif
