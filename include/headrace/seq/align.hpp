// Optimal pairwise alignment with affine gaps (Smith-Waterman, Needleman-Wunsch, Gotoh).
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/seq/cigar.hpp"
#include "headrace/seq/scoring.hpp"

namespace headrace::seq {

enum class Mode : std::uint8_t {
  local,       ///< The best-scoring pair of substrings.
  global,      ///< Both sequences from end to end.
  semiglobal,  ///< All of the query, in any part of the target.
  overlap,     ///< All four ends are free.
};

/// The ends at which letters may stay unaligned at no cost. An alignment still reaches the start of one
/// sequence and the end of one.
struct FreeEnds {
  bool query_start = false;
  bool query_end = false;
  bool target_start = false;
  bool target_end = false;
};

enum class Strand : std::uint8_t {
  forward,
  both,  ///< Also the query's reverse complement, which is reported if it scores higher.
};

struct AlignOptions {
  Mode mode = Mode::local;
  /// Ends that are free as well as those that the mode frees. An error with `Mode::local`.
  FreeEnds free_ends{};
  /// By default `Scoring::default_for` the detected alphabet.
  std::optional<Scoring> scoring{};
  Strand strand = Strand::forward;
  /// Find the score and the ends, but no path.
  bool score_only = false;
  /// Skip cells that provably cannot matter. The result is the same either way.
  bool prune = true;
};

/// Ranges are 0-based and half-open, on the forward strands. A local alignment of score 0 is empty.
struct Alignment {
  double score = 0;  ///< Exact, and whole unless the scoring has a scale.
  std::int64_t query_begin = 0;
  std::int64_t query_end = 0;
  std::int64_t target_begin = 0;
  std::int64_t target_end = 0;
  /// The query's reverse complement was aligned; the CIGAR then spells that.
  bool reverse = false;
  /// False after `score_only`. The CIGAR is then empty, and a start that only the path would tell is given as
  /// the first letter of that strand, so that the ranges contain the alignment.
  bool has_path = false;
  Cigar cigar;

  Device device;           ///< Where it was computed.
  std::int64_t cells = 0;  ///< Matrix cells computed in search of the score.
};

/// Aligns two sequences of letters in any case. Every device and thread count gives the same result.
Alignment align(Context& context, std::string_view query, std::string_view target,
                const AlignOptions& options = {});

/// Roughly how long `align` takes on each device, for a caller that chooses one for many pairs.
Cost alignment_cost(std::int64_t query_length, std::int64_t target_length, const AlignOptions& options = {});

}  // namespace headrace::seq
