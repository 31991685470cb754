// Variants are found from left to right and kept on a stack. An indel slides left through a repeat and then
// takes the letter before it as its anchor. If it runs into the variant before, the two become one, which is
// normalised afresh: left apart they would overlap, and could not both be applied.
#include "seq/formats/variants.hpp"

#include <cstddef>

#include "seq/formats/writers.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool empty() const { return begin == end; }
};

// A stretch of the target, and what the sample has in its place. The sample is the target with its aligned
// part replaced by the query's.
struct Difference {
  Interval target;
  Interval sample;

  bool lacks_anchor() const { return target.empty() || sample.empty(); }

  void move_begin(std::int64_t step) {
    target.begin += step;
    sample.begin += step;
  }

  void move_end(std::int64_t step) {
    target.end += step;
    sample.end += step;
  }
};

class VariantFinder {
 public:
  VariantFinder(const Record& query, const Record& target, const Alignment& alignment)
      : target_(target.letters),
        query_(aligned_query(query, alignment)),
        aligned_{.begin = alignment.target_begin, .end = alignment.target_end} {}

  std::vector<Variant> find(const Cigar& cigar) {
    std::int64_t in_target = aligned_.begin;
    std::int64_t in_sample = aligned_.begin;
    for (const EditRun& run : cigar) {
      const std::int64_t target_letters = run.edit == Edit::insertion ? 0 : run.length;
      const std::int64_t sample_letters = run.edit == Edit::deletion ? 0 : run.length;
      if (run.edit == Edit::mismatch) {
        add_substitutions(in_target, in_sample, run.length);
      } else if (run.edit != Edit::match) {
        add({.target = {.begin = in_target, .end = in_target + target_letters},
             .sample = {.begin = in_sample, .end = in_sample + sample_letters}});
      }
      in_target += target_letters;
      in_sample += sample_letters;
    }
    std::vector<Variant> variants;
    variants.reserve(stack_.size());
    for (const Difference& difference : stack_) {
      variants.push_back(spell(difference));
    }
    return variants;
  }

 private:
  char target_base(std::int64_t index) const { return vcf_base(target_[static_cast<std::size_t>(index)]); }

  char sample_base(std::int64_t index) const {
    const std::int64_t in_query = index - aligned_.begin;
    if (in_query < 0) {
      return target_base(index);
    }
    if (in_query >= std::ssize(query_)) {
      return target_base(aligned_.end + in_query - std::ssize(query_));
    }
    return vcf_base(query_[static_cast<std::size_t>(in_query)]);
  }

  bool ends_alike(const Difference& difference) const {
    return target_base(difference.target.end - 1) == sample_base(difference.sample.end - 1);
  }
  bool begins_alike(const Difference& difference) const {
    return target_base(difference.target.begin) == sample_base(difference.sample.begin);
  }

  void add_substitutions(std::int64_t in_target, std::int64_t in_sample, std::int64_t length) {
    for (std::int64_t offset = 0; offset < length; ++offset) {
      add({.target = {.begin = in_target + offset, .end = in_target + offset + 1},
           .sample = {.begin = in_sample + offset, .end = in_sample + offset + 1}});
    }
  }

  void add(Difference difference) {
    while (true) {
      trim(difference);
      if (difference.target.empty() && difference.sample.empty()) {
        return;
      }
      const std::int64_t limit = first_free_position();
      slide_and_anchor(difference, limit);
      if (stack_.empty() || (!difference.lacks_anchor() && difference.target.begin >= limit)) {
        stack_.push_back(difference);
        return;
      }
      difference.target.begin = stack_.back().target.begin;
      difference.sample.begin = stack_.back().sample.begin;
      stack_.pop_back();
    }
  }

  void trim(Difference& difference) const {
    while (!difference.lacks_anchor() && ends_alike(difference)) {
      difference.move_end(-1);
    }
    while (!difference.lacks_anchor() && begins_alike(difference)) {
      difference.move_begin(1);
    }
  }

  // An indel at the very start has no anchor yet, and will take the letter after it.
  std::int64_t first_free_position() const {
    return stack_.empty() ? 0 : stack_.back().target.end + (stack_.back().lacks_anchor() ? 1 : 0);
  }

  void slide_and_anchor(Difference& difference, std::int64_t limit) const {
    while (difference.lacks_anchor() && difference.target.begin > limit) {
      difference.move_begin(-1);
      if (ends_alike(difference)) {
        difference.move_end(-1);
      }
    }
  }

  Variant spell(Difference difference) const {
    if (difference.lacks_anchor() && difference.target.end < std::ssize(target_)) {
      difference.move_end(1);
    }
    Variant variant{.position = difference.target.begin, .reference = {}, .alternative = {}};
    for (std::int64_t index = difference.target.begin; index < difference.target.end; ++index) {
      variant.reference += target_base(index);
    }
    for (std::int64_t index = difference.sample.begin; index < difference.sample.end; ++index) {
      variant.alternative += sample_base(index);
    }
    return variant;
  }

  std::string_view target_;
  std::string query_;
  Interval aligned_;
  std::vector<Difference> stack_;
};

}  // namespace

char vcf_base(char letter) {
  const char upper = upper_case(letter);
  if (upper == 'U') {
    return 'T';
  }
  return upper == 'A' || upper == 'C' || upper == 'G' || upper == 'T' ? upper : 'N';
}

std::vector<Variant> find_variants(const Record& query, const Record& target, const Alignment& alignment) {
  return VariantFinder(query, target, alignment).find(alignment.cigar);
}

}  // namespace headrace::seq
