// Rows on a device, as they are and in 16 bits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"
#include "mining/screen/coarse.hpp"

namespace headrace::mining {

/// Throws InputError unless it has from 1 to 2^31 - 257 rows, and from 1 to 2^24 columns.
void check_shape(const Matrix& matrix, std::string_view name);

/// As doubles on the host.
std::vector<double> rows_at(Context& context, const Matrix& matrix, std::span<const std::int64_t> rows);

/// Where the coarse vectors live. It changes how many candidates there are, and never the answer.
class Space {
 public:
  /// The centre and the scale are the medians of a sample, so that a few far rows do not spoil them.
  Space(Context& context, Executor& executor, const Matrix& base, Measure measure);

  Measure measure() const { return measure_; }
  const double* centre() const { return centre_.data(); }
  double scale() const { return scale_; }

 private:
  Measure measure_;
  Buffer<double> centre_;
  double scale_ = 16;
};

/// Some rows of a matrix in an executor's memory, with their moments.
class Sheet {
 public:
  struct Options {
    std::string_view name;  ///< For messages.
    bool centres = false;
    bool allows_nan = false;
  };

  /// Throws InputError for a row with a value that is not finite.
  Sheet(Context& context, Executor& executor, const Matrix& whole, std::int64_t first, std::int64_t count,
        const Options& options);

  const Operand& operand() const { return operand_; }
  std::int64_t first() const { return first_; }
  int size() const { return static_cast<int>(operand_.matrix.rows); }

 private:
  Buffer<std::byte> copy_;
  Buffer<Moments> moments_;
  Operand operand_;
  std::int64_t first_;
};

class Packed {
 public:
  struct Options {
    bool are_queries = false;
    View<const std::int32_t> chosen{};  ///< On the device.
    bool shuffles = false;  ///< So that any stretch is a fair sample, however the rows were sorted.
  };

  Packed(Executor& executor, const Space& space, const Operand& source, const Options& options);

  const Coarse& coarse() const { return coarse_; }
  /// A place times this, modulo the count, is its row.
  std::int64_t stride() const { return stride_; }

 private:
  Buffer<std::uint32_t> words_;
  Buffer<float> singles_;
  Buffer<double> doubles_;
  Coarse coarse_;
  std::int64_t stride_ = 1;
};

/// A matrix in as few pieces as fit a share of the device's memory. If there is one, it is made once.
class Slabs {
 public:
  struct Slab {
    Sheet sheet;
    Packed packed;
  };

  /// A slab has a multiple of `step` rows, for each of which the job needs `more_bytes`.
  Slabs(Context& context, Executor& executor, const Space& space, const Matrix& whole,
        const Sheet::Options& options, bool shuffles, std::int64_t more_bytes = 0, std::int64_t step = 1);

  std::int64_t count() const;
  std::int64_t rows_each() const { return each_; }
  /// It lasts until the next call.
  const Slab& operator[](std::int64_t number);

 private:
  Context* context_;
  Executor* executor_;
  const Space* space_;
  Matrix whole_;
  Sheet::Options options_;
  bool shuffles_;
  std::int64_t each_;
  std::optional<Slab> held_;
};

/// What a row of a Sheet and of a Packed take together.
std::int64_t bytes_for_row(const Executor& executor, const Matrix& matrix);

}  // namespace headrace::mining
