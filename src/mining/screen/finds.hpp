#pragma once

#include <functional>

#include "headrace/core/buffer.hpp"
#include "mining/screen/sheet.hpp"

namespace headrace::mining {

/// Room for candidates and their exact values, and the loop that keeps within it.
class Finds {
 public:
  /// It has room for `wanted`, as far as a share of the memory allows.
  Finds(Executor& executor, std::int64_t wanted);

  std::int64_t capacity() const { return pairs_.size(); }
  double* values() { return values_.data(); }
  std::int32_t* links() { return links_.data(); }
  std::int64_t total() const { return total_; }

  using Find = std::function<void(int begin, int end, View<Candidate> room, std::int64_t* count)>;
  using Take = std::function<void(View<Candidate> found, int end)>;

  /// Goes over a range in stretches that begin at a width, grow fourfold, and shrink when too much is found.
  /// So `take` can tighten what `find` looks for. One place of the range must never give more than there is
  /// room for.
  void sweep(int begin, int end, std::int64_t width, const Find& find, const Take& take);

  struct Screen {
    Measure measure;
    Operand rows;
    const Coarse* coarse_rows;
    const std::int32_t* chosen;
    const Slabs::Slab* columns;
    const float* thresholds;
    bool absolute = false;
    bool in_order = false;  ///< By row and then by column.
  };

  /// The same for the screen over a slab's columns. `take` gets rows of the sheets, whose exact values are
  /// ready.
  void screen(const Screen& job, int begin, std::int64_t width, const Take& take);

 private:
  Executor* executor_;
  Buffer<Candidate> pairs_;
  Buffer<double> values_;
  Buffer<std::int32_t> links_;
  Buffer<std::int64_t> count_;
  std::int64_t total_ = 0;
};

}  // namespace headrace::mining
