// What the alignment writers share.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "headrace/seq/writer.hpp"

namespace headrace::seq {

std::unique_ptr<AlignmentWriter> make_paf_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<AlignmentWriter> make_sam_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<AlignmentWriter> make_pair_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<AlignmentWriter> make_fasta_writer(io::Output& output, const WriterOptions& options);
std::unique_ptr<AlignmentWriter> make_vcf_writer(io::Output& output, const WriterOptions& options);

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
std::string aligned_query(const Record& query, const Alignment& alignment);

/// The two rows of an alignment, with `-` for gaps.
struct GappedRows {
  std::string query;
  std::string target;
};

GappedRows gapped_rows(const Record& query, const Record& target, const Alignment& alignment);

}  // namespace headrace::seq
