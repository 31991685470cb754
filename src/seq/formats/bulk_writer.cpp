#include "headrace/seq/bulk_writer.hpp"

#include <utility>

#include "headrace/core/error.hpp"
#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

/// For the formats in which each alignment stands alone.
class EntryWriter final : public BulkWriter {
 public:
  EntryWriter(AlignmentFormat format, io::Output& output, const WriterOptions& options)
      : entries_(format, output, options) {}

  void format(const AlignedPairs& pairs, std::string& text) const override {
    AlignedPair pair;
    for (std::int64_t index = 0; index < pairs.size(); ++index) {
      pairs.read(index, pair);
      entries_.append(pair.query, pair.target, pair.alignment, text);
    }
  }

  void write(const AlignedPairs& /*pairs*/, std::string_view text) override { entries_.write(text); }

 private:
  Entries entries_;
};

/// For those that compare or sort the alignments of several pairs.
class OneByOne final : public BulkWriter {
 public:
  explicit OneByOne(std::unique_ptr<AlignmentWriter> writer) : writer_(std::move(writer)) {}

  void format(const AlignedPairs& /*pairs*/, std::string& /*text*/) const override {}

  void write(const AlignedPairs& pairs, std::string_view /*text*/) override {
    AlignedPair pair;
    for (std::int64_t index = 0; index < pairs.size(); ++index) {
      pairs.read(index, pair);
      writer_->write(pair.records.query, pair.records.target, pair.alignment);
    }
  }

  std::vector<std::string> finish() override { return writer_->finish(); }

 private:
  std::unique_ptr<AlignmentWriter> writer_;
};

}  // namespace

bool needs_all_records(AlignmentFormat format, Pairing pairing) {
  return pairing == Pairing::all_against_all &&
         (format == AlignmentFormat::sam || format == AlignmentFormat::vcf);
}

std::unique_ptr<BulkWriter> make_bulk_writer(AlignmentFormat format, Pairing pairing, io::Output& output,
                                             const WriterOptions& options) {
  if (needs_all_records(format, pairing)) {
    return std::make_unique<OneByOne>(make_writer(format, output, options));
  }
  if (format == AlignmentFormat::vcf) {
    throw InputError(
        "VCF has a column for every query on every target, so it does not suit zipped pairs; use the sam or "
        "paf "
        "format");
  }
  if (format == AlignmentFormat::sam) {
    return make_zipped_sam_writer(output, options);
  }
  return std::make_unique<EntryWriter>(format, output, options);
}

}  // namespace headrace::seq
