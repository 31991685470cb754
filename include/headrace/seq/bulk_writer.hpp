// Writing millions of alignments. Its two halves fit those of a PairSink, so that text is made on the
// workers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/align_records.hpp"
#include "headrace/seq/writer.hpp"

namespace headrace::seq {

enum class Pairing : std::uint8_t { all_against_all, zipped };

class BulkWriter {
 public:
  BulkWriter() = default;
  BulkWriter(const BulkWriter&) = delete;
  BulkWriter& operator=(const BulkWriter&) = delete;
  virtual ~BulkWriter() = default;

  /// Appends what `write` needs. Safe from many threads at once.
  virtual void format(const AlignedPairs& pairs, std::string& text) const = 0;
  /// Takes all the pairs in order, each batch with its text.
  virtual void write(const AlignedPairs& pairs, std::string_view text) = 0;
  /// As in AlignmentWriter.
  virtual std::vector<std::string> finish() { return {}; }
};

/// Whether the writer needs all records in its options, so that they cannot be streamed.
bool needs_all_records(AlignmentFormat format, Pairing pairing);

/// As `make_writer`. It also throws InputError for VCF of zipped pairs.
std::unique_ptr<BulkWriter> make_bulk_writer(AlignmentFormat format, Pairing pairing, io::Output& output,
                                             const WriterOptions& options);

}  // namespace headrace::seq
