// The tables of the approximate engine, for either device.
//
//     text  ->  a filter for each group of patterns  ->  marks  ->  verification  ->  occurrences
//               (layout.hpp, seeds.hpp)                (marks.hpp)  (verify.hpp)
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "seq/match/approximate/layout.hpp"
#include "seq/match/approximate/marks.hpp"
#include "seq/match/approximate/seeds.hpp"
#include "seq/match/approximate/verify.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match::approximate {

/// For each nibble, the bits of a lane that match it. The piece ends at the lane's top bit, and the bits
/// below its first letter match anything.
struct LaneMasks {
  std::uint64_t by_nibble[nibble_values];
};

/// Patterns that share a filter and its marks.
struct Group {
  Filter filter = Filter::none;
  std::vector<std::int32_t> members;
  std::vector<Piece> pieces;
  std::vector<LaneMasks> lane_masks;  ///< Of each piece, if the filter has lanes.
  SeedTable seeds;                    ///< If it has seeds.
  std::int32_t lead = 0;              ///< How far before its pattern a piece can end.
  double cycles = 0;                  ///< As in Layout.
};

struct Plan {
  Metric metric = Metric::edit;
  std::int32_t errors = 0;
  std::int32_t longest = 0;
  std::array<std::uint8_t, 256> classes{};
  std::vector<PatternEntry> entries;
  std::vector<std::uint64_t> masks;
  std::vector<Group> groups;
};

Plan make_plan(const std::vector<std::string>& patterns, LetterRule rule, Metric metric, int errors,
               ApproximateMethod method);

/// The plan and the worker must outlive the scanner.
std::unique_ptr<Scanner> make_scanner(CpuExecutor& cpu, Context& worker, const Plan& plan);
std::unique_ptr<Scanner> make_scanner(GpuExecutor& gpu, Context& worker, const Plan& plan);

}  // namespace headrace::seq::match::approximate
