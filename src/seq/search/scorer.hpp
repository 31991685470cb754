// The hot part of a search: the local score of every query against every target of a chunk.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/seq/scoring.hpp"

namespace headrace::seq::scan {

/// A pair that reached its query's bar. The score is exact, in the scoring's own units.
struct PairScore {
  std::int32_t query = 0;
  std::int32_t target = 0;
  std::int64_t score = 0;

  auto operator<=>(const PairScore&) const = default;
};

/// One worker's buffers, and on a GPU its copy of the queries.
class Scorer {
 public:
  Scorer() = default;
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;
  virtual ~Scorer() = default;

  /// Takes targets, which must stay valid until the next call. They come longest first, or it is slower. The
  /// matrix must know all their letters.
  virtual void load(std::span<const std::string_view> targets) = 0;

  /// The pairs of the queries [first_query, first_query + bars.size()) and the loaded targets that score at
  /// least that query's bar, in no order. Heeds the worker's cancellation.
  virtual std::vector<PairScore> score(std::int32_t first_query, std::span<const std::int64_t> bars) = 0;
};

/// The queries and the scoring in the kernels' forms. It does not change, so that all workers share one.
class QuerySet {
 public:
  /// The matrix must know all the letters. Queries may be empty.
  QuerySet(std::span<const std::string_view> queries, const Scoring& scoring);
  QuerySet(const QuerySet&) = delete;
  QuerySet& operator=(const QuerySet&) = delete;
  ~QuerySet();

  /// On the worker's device. The set and the worker must outlive it.
  std::unique_ptr<Scorer> make_scorer(Context& worker) const;

  struct Tables;

 private:
  std::unique_ptr<const Tables> tables_;
};

/// Of one cell of the matrix.
inline constexpr Cost cell_cost{.cpu_thread_seconds = 1 / 30e9, .gpu_seconds = 1 / 5e12};
/// A CPU thread scores this many targets side by side, so a chunk should hold a multiple of it.
inline constexpr std::int64_t targets_side_by_side = 64;

}  // namespace headrace::seq::scan
