#include "linalg/incomplete/incomplete.hpp"

#include "headrace/kernel/dispatch.hpp"
#include "linalg/incomplete/eliminate.hpp"

namespace headrace::linalg {

template <Real T>
Incomplete<T>::Incomplete(Executor& executor, const Schedule& schedule, const SparseView<T>& matrix, int sign)
    : executor_(&executor),
      schedule_(&schedule),
      inverses_(executor, matrix.pattern.rows * schedule.block),
      halfway_(executor, matrix.pattern.rows),
      parts_(executor, schedule.upper.slices.table.size()),
      tickets_(executor, 1) {
  halfway_.fill_bytes(mark_byte);
  tickets_.fill_bytes(0);
  constexpr double first_shift = 0.001;
  constexpr double last_shift = 1e6;
  kernel::dispatch(executor, [&](auto& device) {
    while (!sound_ && shift_ < last_shift) {
      executor.cancellation().throw_if_requested();
      Buffer<T> values = placed(device, matrix, {.block = schedule.block}, schedule.blocks);
      sound_ = eliminate(device, schedule, {shift_, sign}, values.view(), inverses_.view());
      if (sound_) {
        lower_ = sliced_values<T>(device, schedule.lower.slices, values.view());
        upper_ = sliced_values<T>(device, schedule.upper.slices, values.view());
      } else {
        shift_ = shift_ == 0 ? first_shift : 2 * shift_;
      }
    }
  });
}

template <Real T>
View<const Dots> Incomplete<T>::apply(const T* r, T* z, const T* with) {
  const Schedule& schedule = *schedule_;
  const Substitution<T> forward{with_values(schedule.lower.slices, lower_),
                                inverses_.data(),
                                r,
                                halfway_.data(),
                                {},
                                z,
                                tickets_.data()};
  const Substitution<T> backward{with_values(schedule.upper.slices, upper_),
                                 nullptr,
                                 halfway_.data(),
                                 z,
                                 {with, parts_.data()},
                                 halfway_.data(),
                                 tickets_.data()};
  kernel::dispatch(*executor_, [&](auto& device) {
    substitute(device, schedule.lower, forward);
    substitute(device, schedule.upper, backward);
  });
  return parts_.view();
}

template class Incomplete<float>;
template class Incomplete<double>;

}  // namespace headrace::linalg
