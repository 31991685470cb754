#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/batch.hpp"
#include "seq/find/plan.hpp"

namespace headrace::seq::finding {

/// Some matches, ready to be handed over.
struct Portion {
  std::string text;            ///< If the plan has a format.
  std::vector<Match> matches;  ///< If not.
  std::int64_t count = 0;
  std::int64_t records = 0;  ///< How many have these matches.
  std::int64_t first_record = 0;
  std::int64_t last_record = 0;
};

std::string_view header_of(FindFormat format);

/// The batch must hold the matches' records, or a part of each.
Portion make_portion(const Plan& plan, const RecordBatch& batch, std::span<const Match> matches);

}  // namespace headrace::seq::finding
