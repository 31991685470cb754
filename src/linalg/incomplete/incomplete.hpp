#pragma once

#include "linalg/incomplete/schedule.hpp"

namespace headrace::linalg {

/// IC(0), ILU(0) or their block forms, as a preconditioner. All its arrays are in the executor's memory.
template <Real T>
class Incomplete {
 public:
  /// The matrix has the schedule's order, and the schedule must outlive this. `sign` is that of a definite
  /// matrix, or 0. After a breakdown it factors A + s diag(A), with s = 0.001, 0.002, 0.004 and so on.
  Incomplete(Executor& executor, const Schedule& schedule, const SparseView<T>& matrix, int sign);

  /// False if no shift helped.
  bool is_sound() const { return sound_; }
  double shift() const { return shift_; }

  /// z = inv(M) r. Given `with`, it returns the parts of z's inner product with that.
  View<const Dots> apply(const T* r, T* z, const T* with = nullptr);

 private:
  Executor* executor_;
  const Schedule* schedule_;
  bool sound_ = false;
  double shift_ = 0;
  Buffer<T> lower_;
  Buffer<T> upper_;
  Buffer<T> inverses_;
  Buffer<T> halfway_;
  Buffer<Dots> parts_;
  Buffer<unsigned> tickets_;
};

}  // namespace headrace::linalg
