#include "headrace/seq/align_pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "seq/pairs/stream.hpp"

namespace headrace::seq {
namespace {

constexpr std::size_t pairs_per_batch = std::size_t{1} << 16;

class PairsInMemory final : public pairs::PairBatch {
 public:
  PairsInMemory(std::span<const SequencePair> all, std::size_t first)
      : pairs_(all.subspan(first, std::min(pairs_per_batch, all.size() - first))),
        first_(static_cast<std::int64_t>(first)),
        work_before_marks_(pairs_.size() / mark_spacing + 1) {
    for (std::size_t mark = 1; mark < work_before_marks_.size(); ++mark) {
      work_before_marks_[mark] = work_before_marks_[mark - 1] + work_after_mark(mark - 1, mark_spacing);
    }
  }

  std::int64_t first() const { return first_; }
  std::int64_t items() const override { return std::ssize(pairs_); }
  double work_before(std::int64_t item) const override {
    return work_before_marks_[item / mark_spacing] +
           work_after_mark(item / mark_spacing, item % mark_spacing);
  }
  SequencePair pair(std::int64_t item) const override { return pairs_[item]; }
  std::string describe(std::int64_t item) const override { return fmt::format("pair {}", first_ + item + 1); }

 private:
  /// One thread makes all batches, so it stores only every so many sums.
  static constexpr std::size_t mark_spacing = 32;

  double work_after_mark(std::size_t mark, std::size_t count) const {
    double work = 0;
    for (const SequencePair& one : pairs_.subspan(mark * mark_spacing, count)) {
      work += pairs::work_of(one);
    }
    return work;
  }

  std::span<const SequencePair> pairs_;
  std::int64_t first_;
  std::vector<double> work_before_marks_;
};

AlignOptions with_scoring(AlignOptions options, std::span<const SequencePair> pairs) {
  constexpr std::size_t sample = 4096;
  if (!options.scoring) {
    LetterCensus queries;
    LetterCensus targets;
    for (const SequencePair& pair : pairs.first(std::min(sample, pairs.size()))) {
      queries.add(pair.query);
      targets.add(pair.target);
    }
    options.scoring = Scoring::default_for(detect_alphabet(queries, targets));
  }
  return options;
}

}  // namespace

StreamReport align_pairs(Context& context, std::span<const SequencePair> pairs, const AlignOptions& options,
                         const std::function<void(std::int64_t, const AlignmentBatch&)>& consume) {
  std::size_t next = 0;
  return pairs::align_stream(
      context, with_scoring(options, pairs),
      {.read = [&]() -> std::shared_ptr<const pairs::PairBatch> {
         if (next >= pairs.size()) {
           return nullptr;
         }
         return std::make_shared<PairsInMemory>(pairs, std::exchange(next, next + pairs_per_batch));
       },
       .expected_batches = [&] { return std::max(static_cast<double>(pairs.size()) / pairs_per_batch, 1.0); },
       .consume =
           [&](const pairs::PairBatch& batch, std::int64_t first, const AlignmentBatch& alignments,
               std::string_view) {
             consume(static_cast<const PairsInMemory&>(batch).first() + first, alignments);
           }});
}

std::vector<Alignment> align_pairs(Context& context, std::span<const SequencePair> pairs,
                                   const AlignOptions& options) {
  std::vector<Alignment> all(pairs.size());
  align_pairs(context, pairs, options, [&all](std::int64_t first, const AlignmentBatch& alignments) {
    for (std::int64_t index = 0; index < alignments.size(); ++index) {
      alignments.read(index, all[first + index]);
    }
  });
  return all;
}

}  // namespace headrace::seq
