// Rank 0's side of an alignment that the ranks share: it cuts each sweep into strips of columns by their
// measured speeds, and later asks for the rows that they kept. The path itself is traced on rank 0.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "seq/align/rank_strip.hpp"
#include "seq/align/traceback.hpp"

namespace headrace::seq::pairwise {

/// The joint job, which both strands use. It begins only if a sweep is shared.
struct SplitJob {
  Cost cost;  ///< From which each rank chooses its device.
  std::optional<JointJob> job{};
  int matrices = 0;
  int sweeps = 0;
};

/// Strips in proportion to the ranks' speeds, of one column at least.
std::vector<Cut> cut_by_speed(std::int64_t columns, const std::vector<Ability>& abilities);

/// Whether there are other ranks, and the sweep is large enough and wide enough to keep them busy.
bool worth_sharing(const Context& context, const Region& region, const Tuning& tuning);

/// One strand's matrix, of which every rank has the letters.
class SplitMatrix {
 public:
  SplitMatrix(Context& context, SplitJob& job, const Problem& problem, Sweeper& sweeper,
              const Tuning& tuning);

  /// Sweeps the region below row 0. `span` is that of `widest_alignment`.
  StripResult sweep(const Region& region, std::optional<std::int64_t> span, bool for_path);
  /// Those of the latest sweep.
  DistantRows kept_rows();

 private:
  std::vector<Ability> measure(const SharedSweep& sweep);
  std::vector<Cut> cut(const SharedSweep& sweep, const std::vector<Ability>& abilities, bool for_path);
  Border useful_part(std::size_t index, const Goal& goal);

  void tell_others(const Message& order);
  /// Each rank's answer, after rank 0's own.
  template <class Answer>
  std::vector<Answer> gather(const Answer& own);

  Context& context_;
  Communicator& ranks_;
  SplitJob& job_;
  const Problem& problem_;
  const Tuning& tuning_;
  int number_;
  RankStrip own_;
  std::int64_t keep_every_ = 0;
};

}  // namespace headrace::seq::pairwise
