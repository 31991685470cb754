// What a device is asked to compute: Felsenstein's pruning, for several chains and parts at once.
//
// Each inner node sends a message toward the root: the product of its children's messages, carried along its
// branch. A message has a value for each pattern, rate category and state, and a power of two for each
// pattern and category that keeps the values from underflowing. A tip's message is looked up in a table, by
// its code.
//
// A branch's matrix is kept less the identity. In floats, the probability of no change would be rounded in
// the same way at every site, and that error would add up.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "headrace/core/executor.hpp"
#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// A node has two tables, so that a proposal's can be made without the loss of the current one. Table
/// `2 * node + side` lies at that index with the task's parity added by exclusive or.
struct Branch {
  std::int32_t table;
  double length;
};

/// An operand below 0 is the complement of a tip's table, and any other is a slot for a message. The first
/// slots are the inner nodes' own, and the rest are a stack that lasts for one task.
struct alignas(16) Step {
  std::int32_t left;  ///< If either operand is the last step's target, it is this one.
  std::int32_t right;
  std::int32_t table;  ///< Below 0 at the root, where there is no branch.
  std::int32_t target;
};

struct Range {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

/// One part in one chain. Its tables are made first. Its last step gives the root's values.
struct Task {
  int chain = 0;  ///< Among the engine's.
  int part = 0;
  int parity = 0;
  const double* model = nullptr;  ///< See ModelLayout.
  bool is_new_model = false;      ///< Otherwise it is that of the last task with this chain, part and parity.
  Range branches{};
  Range steps{};
};

/// No two tasks have the same chain and part.
struct Batch {
  std::vector<Branch> branches{};
  std::vector<Step> steps{};
  std::vector<Task> tasks{};

  void clear() {
    branches.clear();
    steps.clear();
    tasks.clear();
  }
};

inline int stack_slots(int taxa) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(taxa))) + 1;
}

/// Holds the tables and messages of some chains.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Each task gives the log of its part's likelihood, or for unobservable patterns their probability. The
  /// bits do not depend on the other tasks, on the threads, or on which messages were kept.
  virtual void evaluate(const Batch& batch, std::span<double> results) = 0;
};

/// The analysis must outlive it.
std::unique_ptr<Engine> make_engine(CpuExecutor& cpu, const Analysis& analysis, int chains);
std::unique_ptr<Engine> make_engine(GpuExecutor& gpu, const Analysis& analysis, int chains);
/// For whichever it is.
std::unique_ptr<Engine> make_engine_on(Executor& executor, const Analysis& analysis, int chains);

/// About what an engine holds for each chain.
std::int64_t bytes_for_chain(const Analysis& analysis);

/// About how long a CPU thread takes for a step, over all of a part's patterns.
double seconds_for_step(const Analysis& analysis, const Part& part);

}  // namespace headrace::phylo
