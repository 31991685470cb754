#include <fmt/core.h>

#include <algorithm>

#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

class PafWriter : public AlignmentWriter {
 public:
  PafWriter(io::Output& output, const WriterOptions& options)
      : output_(&output), queries_(options.queries), targets_(options.targets) {}

  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    constexpr int unknown_mapping_quality = 255;
    const std::int64_t longer_range =
        std::max(alignment.query_end - alignment.query_begin, alignment.target_end - alignment.target_begin);
    output_->write(fmt::format("{}\t{}\t{}\t{}\t{}\t", queries_[query].name, queries_[query].length(),
                               alignment.query_begin, alignment.query_end, alignment.reverse ? '-' : '+'));
    output_->write(fmt::format("{}\t{}\t{}\t{}\t", targets_[target].name, targets_[target].length(),
                               alignment.target_begin, alignment.target_end));
    output_->write(fmt::format("{}\t{}\t{}\tAS:{}:{}", count(alignment.cigar, Edit::match),
                               alignment.has_path ? columns(alignment.cigar) : longer_range,
                               unknown_mapping_quality, is_whole(alignment.score) ? 'i' : 'f',
                               format_score(alignment.score)));
    if (alignment.has_path) {
      output_->write(
          fmt::format("\tNM:i:{}\tcg:Z:{}", edit_distance(alignment.cigar), to_string(alignment.cigar)));
    }
    output_->write("\n");
  }

 private:
  io::Output* output_;
  std::span<const Record> queries_;
  std::span<const Record> targets_;
};

}  // namespace

std::unique_ptr<AlignmentWriter> make_paf_writer(io::Output& output, const WriterOptions& options) {
  return std::make_unique<PafWriter>(output, options);
}

}  // namespace headrace::seq
