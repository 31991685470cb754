#include <fmt/core.h>

#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

class FastaWriter : public AlignmentWriter {
 public:
  FastaWriter(io::Output& output, const WriterOptions& options)
      : output_(&output), queries_(options.queries), targets_(options.targets) {}

  void write(std::size_t query, std::size_t target, const Alignment& alignment) override {
    const GappedRows rows = gapped_rows(queries_[query], targets_[target], alignment);
    output_->write(fmt::format(">{} range={} strand={} score={}\n", queries_[query].name,
                               format_range(alignment.query_begin, alignment.query_end),
                               alignment.reverse ? '-' : '+', format_score(alignment.score)));
    write_wrapped(rows.query);
    output_->write(fmt::format(">{} range={}\n", targets_[target].name,
                               format_range(alignment.target_begin, alignment.target_end)));
    write_wrapped(rows.target);
  }

 private:
  void write_wrapped(std::string_view row) {
    constexpr std::size_t line_length = 60;
    for (std::size_t start = 0; start < row.size(); start += line_length) {
      output_->write(row.substr(start, line_length));
      output_->write("\n");
    }
  }

  io::Output* output_;
  std::span<const Record> queries_;
  std::span<const Record> targets_;
};

}  // namespace

std::unique_ptr<AlignmentWriter> make_fasta_writer(io::Output& output, const WriterOptions& options) {
  return std::make_unique<FastaWriter>(output, options);
}

}  // namespace headrace::seq
