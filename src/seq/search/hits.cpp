#include "seq/search/hits.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "headrace/core/error.hpp"
#include "seq/letters.hpp"

namespace headrace::seq::scan {
namespace {

constexpr std::string_view phase = "aligning";
constexpr std::size_t hits_at_once = 1 << 13;
// An alignment of more cells uses the whole device well by itself.
constexpr double large_pair = 0x1p30;

void place(HitSide& side, const Placement& placement, std::string_view letters, std::int64_t begin,
           std::int64_t end) {
  side.begin = std::min(placement.position(begin), placement.position(end));
  side.end = std::max(placement.position(begin), placement.position(end));
  side.letters = upper_case(letters.substr(begin, end - begin));
}

std::int64_t count_positives(const Hit& hit, const SubstitutionMatrix& matrix) {
  std::int64_t positives = 0;
  std::int64_t query = 0;
  std::int64_t target = 0;
  for (const EditRun& run : hit.cigar) {
    const bool pairs = run.edit == Edit::match || run.edit == Edit::mismatch;
    for (std::int64_t column = 0; pairs && column < run.length; ++column) {
      positives +=
          matrix.score(hit.query.letters[query + column], hit.target.letters[target + column]) > 0 ? 1 : 0;
    }
    query += run.edit == Edit::deletion ? 0 : run.length;
    target += run.edit == Edit::insertion ? 0 : run.length;
  }
  return positives;
}

// It is cheaper to turn the query round, but BLAST shows the target turned round.
void show_query_forward(Hit& hit, const Record& query) {
  hit.query.letters =
      upper_case(std::string_view(query.letters).substr(hit.query.begin, hit.query.end - hit.query.begin));
  hit.target.letters = reverse_complement(hit.target.letters);
  std::ranges::reverse(hit.cigar);
}

}  // namespace

HitMaker::HitMaker(Context& context, const Plan& plan, const DatabaseSize& database, Standings& standings)
    : context_(&context), plan_(&plan), database_(&database), standings_(&standings) {}

std::vector<Hit> HitMaker::next_hits() {
  const std::int64_t first_query = next_query_;
  std::vector<Candidate> candidates;
  std::vector<Hit> hits;
  for (; !done() && hits.size() < hits_at_once; ++next_query_) {
    for (Candidate& candidate : standings_->take(next_query_)) {
      if (Hit hit = make_hit(next_query_, candidate); hit.evalue.value_or(0) <= plan_->options.max_evalue) {
        hits.push_back(std::move(hit));
        candidates.push_back(std::move(candidate));
      }
    }
  }
  const double progress = static_cast<double>(first_query) / static_cast<double>(plan_->queries.size());
  context_->checkpoint(phase, progress);
  if (!plan_->options.score_only) {
    align_all(candidates, hits, progress);
  }
  return hits;
}

Hit HitMaker::make_hit(std::int64_t query, const Candidate& candidate) const {
  const Record& record = plan_->queries[query];
  const auto cut = database_->cut_records.find(candidate.origin.record);
  Hit hit{
      .query = {.record = query,
                .header = record.description.empty() ? record.name : record.name + ' ' + record.description,
                .length = record.length()},
      .target = {.record = candidate.origin.record,
                 .header = candidate.kept->header,
                 .length = cut == database_->cut_records.end() ? candidate.kept->record_length : cut->second},
      .score = static_cast<double>(candidate.score) / plan_->scoring.scale};
  const Placement& query_placement = plan_->frame_placements[candidate.frame];
  switch (plan_->options.translate) {
    case Translate::neither:
      hit.target.frame = query_placement.reverse() ? -1 : 1;
      break;
    case Translate::queries:
      hit.query.frame = query_placement.frame(hit.query.length);
      hit.target.frame = 0;
      break;
    case Translate::database:
      hit.query.frame = 0;
      hit.target.frame = candidate.origin.placement.frame(hit.target.length);
      break;
  }
  if (plan_->statistics) {
    const int unread = std::max(std::abs(hit.target.frame) - 1, 0);  // Bases before the frame's first codon.
    hit.bit_score = plan_->statistics->bit_score(candidate.score);
    hit.evalue = plan_->statistics->evalue(
        candidate.score, {.query_length = std::ssize(plan_->frame_letters[candidate.frame]),
                          .target_length = plan_->scored_target_length(hit.target.length - unread),
                          .database_letters = plan_->scored_target_length(database_->letters),
                          .database_records = database_->records});
  }
  return hit;
}

// Each thread takes one hit at a time, the largest first, so that all finish together.
void HitMaker::align_all(std::span<const Candidate> candidates, std::span<Hit> hits,
                         double progress_before) const {
  const auto cells = [&](std::size_t index) {
    return static_cast<double>(plan_->frame_letters[candidates[index].frame].size()) *
           static_cast<double>(candidates[index].kept->letters.size());
  };
  std::vector<std::size_t> order(hits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), cells);
  const auto small =
      std::ranges::partition_point(order, [&](std::size_t index) { return cells(index) > large_pair; });

  std::atomic<std::size_t> next = small - order.begin();
  const std::span<Context> workers = context_->workers(Device::cpu(), context_->cpu().threads());
  context_->cpu().parallel_for(std::ssize(workers), 1, [&](std::int64_t worker, std::int64_t /*end*/) {
    for (std::size_t place = next++; place < order.size(); place = next++) {
      context_->checkpoint(phase, progress_before);
      try {
        add_alignment(workers[worker], candidates[order[place]], hits[order[place]]);
      } catch (const MemoryError&) {
        continue;  // It is tried again below, with all the memory.
      }
    }
  });
  for (const std::size_t index : order) {
    if (hits[index].cigar.empty()) {
      add_alignment(*context_, candidates[index], hits[index]);
    }
  }
}

void HitMaker::add_alignment(Context& context, const Candidate& candidate, Hit& hit) const {
  const std::string_view query = plan_->frame_letters[candidate.frame];
  const std::string_view target = candidate.kept->letters;
  const Placement& query_placement = plan_->frame_placements[candidate.frame];
  Alignment alignment = align(context, query, target, {.scoring = plan_->scoring});
  assert(alignment.score == hit.score);
  place(hit.query, query_placement, query, alignment.query_begin, alignment.query_end);
  place(hit.target, candidate.origin.placement, target, alignment.target_begin, alignment.target_end);
  hit.cigar = std::move(alignment.cigar);
  hit.positives = count_positives(hit, plan_->scoring.matrix);
  if (query_placement.step == -1) {
    show_query_forward(hit, plan_->queries[hit.query.record]);
  }
}

}  // namespace headrace::seq::scan
