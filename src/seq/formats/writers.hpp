// What the alignment writers share.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "headrace/seq/record_view.hpp"
#include "headrace/seq/writer.hpp"

namespace headrace::seq {

class BulkWriter;

/// The formats in which each alignment stands alone: PAF, pair and FASTA.
class Entries {
 public:
  Entries(AlignmentFormat format, io::Output& output, WriterOptions options);

  /// Safe from many threads at once.
  void append(const RecordView& query, const RecordView& target, const Alignment& alignment,
              std::string& text) const;
  /// Takes whole entries, in order.
  void write(std::string_view text);

 private:
  AlignmentFormat format_;
  io::Output* output_;
  WriterOptions options_;
  bool at_start_ = true;
};

void append_paf(const RecordView& query, const RecordView& target, const Alignment& alignment,
                std::string& text);
void append_gapped_fasta(const RecordView& query, const RecordView& target, const Alignment& alignment,
                         std::string& text);
/// It opens with the blank line that parts it from the one before.
void append_pair(const RecordView& query, const RecordView& target, const Alignment& alignment,
                 const WriterOptions& options, std::string& text);

std::unique_ptr<AlignmentWriter> make_sam_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<BulkWriter> make_zipped_sam_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<AlignmentWriter> make_vcf_writer(io::Output& output, const WriterOptions& options);

/// Throws InputError if the format needs a path that the alignment lacks.
void check_path(AlignmentFormat format, const Alignment& alignment);

bool is_whole(double score);

/// Exact, and with no decimals if it is whole.
std::string format_score(double score);

/// Mismatches and gap letters, as in the NM tag.
std::int64_t edit_distance(const Cigar& cigar);

/// 1-based and inclusive, such as `5-12`, or `none`.
std::string format_range(std::int64_t begin, std::int64_t end);

/// With soft clips, and with operations split where they are too long for BAM's 28 bits.
std::string sam_cigar(const Alignment& alignment, std::int64_t query_length);

/// The query's part of an alignment, on the strand that was aligned.
std::string aligned_query(const RecordView& query, const Alignment& alignment);

/// The two rows of an alignment, with `-` for gaps.
struct GappedRows {
  std::string query;
  std::string target;
};

GappedRows gapped_rows(const RecordView& query, const RecordView& target, const Alignment& alignment);

}  // namespace headrace::seq
