// What the public sorting functions ask of a device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/primitives/sort/coding.hpp"
#include "core/primitives/sort/tuning.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"

namespace headrace::sorting {

/// Keys as their bits, and the outputs that are wanted. The others are empty.
template <class Word>
struct Job {
  Coding<Word> coding{};
  View<const Word> keys{};
  View<Word> sorted_keys{};

  /// 0, 4 or 8, to which the values are aligned. A job has values or indices, not both.
  int value_bytes = 0;
  View<const std::byte> values{};
  View<std::byte> sorted_values{};

  View<std::int64_t> indices{};
  std::int64_t first_index = 0;  ///< That of `keys[0]`.

  HEADRACE_HOST_DEVICE std::int64_t size() const { return keys.size(); }
  bool keys_alone() const { return values.empty() && indices.empty(); }

  Job part(std::int64_t first, std::int64_t count) const {
    const auto cut = [&](auto view, int each) {
      return view.empty() ? view : view.subview(first * each, count * each);
    };
    return {.coding = coding,
            .keys = cut(keys, 1),
            .sorted_keys = cut(sorted_keys, 1),
            .value_bytes = value_bytes,
            .values = cut(values, value_bytes),
            .sorted_values = cut(sorted_values, value_bytes),
            .indices = cut(indices, 1),
            .first_index = first_index + first};
  }

  /// Writes every output at `place` from the inputs at `source`. See `set_inputs_apart`.
  HEADRACE_HOST_DEVICE void emit(std::int64_t place, std::int64_t source) const {
    if (!sorted_keys.empty()) {
      sorted_keys[place] = keys[source];
    }
    if (value_bytes == 4) {
      move_value<std::uint32_t>(place, source);
    } else if (value_bytes == 8) {
      move_value<std::uint64_t>(place, source);
    } else {
      indices[place] = first_index + source;
    }
  }

  template <class Value>
  HEADRACE_HOST_DEVICE void move_value(std::int64_t place, std::int64_t source) const {
    reinterpret_cast<Value*>(sorted_values.data())[place] =
        reinterpret_cast<const Value*>(values.data())[source];
  }
};

/// The same memory as elements of another type.
template <class To, class From>
View<To> view_as(View<From> view) {
  return {reinterpret_cast<To*>(view.data()),
          view.size() * std::int64_t{sizeof(From)} / std::int64_t{sizeof(To)}};
}

/// Between memory that is apart, or the very same. On all of a CPU's threads.
void copy_bytes(Executor& executor, View<const std::byte> from, View<std::byte> to);

/// If `input` is also the output, points it to a copy, which the result owns.
template <class T>
[[nodiscard]] Buffer<T> set_apart(Executor& executor, View<const T>& input, View<T> output) {
  if (input.data() != output.data()) {
    return {};
  }
  Buffer<T> copy(executor, input.size());
  copy_bytes(executor, bytes_of(input), bytes_of(copy.view()));
  input = copy.view();
  return copy;
}

template <class Word>
struct InputCopies {
  Buffer<Word> keys;
  Buffer<std::byte> values;
};

/// Lets a job in place `emit`, for as long as the result lives.
template <class Word>
[[nodiscard]] InputCopies<Word> set_inputs_apart(Executor& executor, Job<Word>& job) {
  return {.keys = set_apart(executor, job.keys, job.sorted_keys),
          .values = set_apart(executor, job.values, job.sorted_values)};
}

/// Each checks the segments' offsets before it writes anything.
template <class Word>
void run(CpuExecutor& cpu, const Job<Word>& job, const SortOptions& options);
template <class Word>
void run(GpuExecutor& gpu, const Job<Word>& job, const SortOptions& options, const Tuning& tuning = {});

}  // namespace headrace::sorting
