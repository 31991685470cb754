// A caller's arrays, checked and brought to the device of a job.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

/// A copy that the executor owns, from the host or from the context's GPU.
template <class T>
Buffer<T> copy_to(Context& context, Executor& executor, View<const T> from, Memory memory) {
  Buffer<T> copy(executor, from.size());
  if (memory == Memory::host) {
    upload_bytes(context, executor, bytes_of(copy.view()), bytes_of(from));
  } else if (!executor.on_gpu()) {
    download_bytes(context, context.gpu(), bytes_of(copy.view()), bytes_of(from));
  } else if (!from.empty()) {
    executor.copy(copy.data(), from.data(), bytes_of(from).size());
  }
  return copy;
}

inline Memory memory_of(const Executor& executor) {
  return executor.on_gpu() ? Memory::gpu : Memory::host;
}

/// Throws InputError unless the sizes of the arrays fit the shape. It does not look into them.
template <Real T>
void check_shape(const SparseView<T>& matrix);

/// `job` completes "... needs a square matrix".
void check_square(const Pattern& pattern, std::string_view job);

/// `name` is such as "the right-hand side".
void check_length(std::int64_t length, std::int64_t wanted, std::string_view name);

/// Of an option, for which 0 leaves the choice to the job.
void check_block(int block, const Pattern& pattern);

/// Throws InputError for arrays on the GPU if the executor is the CPU.
void check_reach(const Executor& executor, Memory memory);

/// `names` completes "... may not overlap".
template <Real T>
void check_apart(View<const T> input, View<T> output, std::string_view names) {
  if (std::less<>()(input.begin(), output.end()) && std::less<>()(output.begin(), input.end())) {
    throw InputError(std::string(names) + " may not overlap");
  }
}

/// Throws InputError if a value is NaN or infinite. They are in the executor's memory.
template <Real T>
void check_finite(Executor& executor, View<const T> values, std::string_view name);

/// Throws InputError if the pattern is not valid.
OwnedPattern checked_copy(Context& context, Executor& executor, const Pattern& pattern, Memory memory);

/// A pattern in the host's memory, copied if it is not there already.
class HostPattern {
 public:
  HostPattern(Context& context, const Pattern& pattern, Memory memory)
      : offsets_(context, pattern.offsets, memory),
        indices_(context, pattern.indices, memory),
        view_{pattern.rows, pattern.columns, offsets_.fetched(), indices_.fetched()} {}

  const Pattern& view() const { return view_; }

 private:
  HostArray<const Offset> offsets_;
  HostArray<const Index> indices_;
  Pattern view_;
};

/// A checked copy of a whole matrix.
template <Real T>
struct ResidentMatrix {
  ResidentMatrix(Context& context, Executor& executor, const SparseView<T>& matrix)
      : pattern(checked_copy(context, executor, matrix.pattern, matrix.memory)),
        values(copy_to(context, executor, matrix.values, matrix.memory)),
        memory(memory_of(executor)) {
    check_finite<T>(executor, values.view(), "the matrix");
  }

  SparseView<T> view() const { return {pattern.view(), values.view(), memory}; }

  OwnedPattern pattern;
  Buffer<T> values;
  Memory memory;
};

}  // namespace headrace::linalg
