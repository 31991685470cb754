#pragma once

#include <cstdint>

#include "core/primitives/sort/coding.hpp"
#include "core/primitives/sort/cpu_team.hpp"

namespace headrace::sorting {

/// Sorts stretches of keys that are parts of one job. Threads may use it side by side.
class KeySorter {
 public:
  /// The job's size tells which stretches are worth sharing between threads.
  KeySorter(CpuExecutor& cpu, std::int64_t job_size);

  const Team& team() const { return team_; }

  /// `sorted` may be `keys`.
  template <class Word>
  void sort(const Coding<Word>& coding, View<const Word> keys, View<Word> sorted, int depth = 0) const;

 private:
  Team team_;
  std::int64_t most_for_one_thread_;
};

}  // namespace headrace::sorting
