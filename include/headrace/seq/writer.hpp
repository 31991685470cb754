// Writing alignments. docs/formats.md gives each format's rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/output.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

enum class AlignmentFormat : std::uint8_t { paf, sam, pair, fasta, vcf };

/// Whether the format is unable to show the result of `score_only`. PAF and pair can.
bool needs_path(AlignmentFormat format);

struct WriterOptions {
  /// Whole records, which must outlive the writer. The headers of SAM and VCF list them.
  std::span<const Record> queries;
  std::span<const Record> targets;
  /// Its matrix gives the alphabet.
  Scoring scoring;
  std::string mode{};          ///< For the header of the pair format, such as `local`.
  std::string command_line{};  ///< For the header of SAM. Left out if empty.
};

class AlignmentWriter {
 public:
  AlignmentWriter() = default;
  AlignmentWriter(const AlignmentWriter&) = delete;
  AlignmentWriter& operator=(const AlignmentWriter&) = delete;
  virtual ~AlignmentWriter() = default;

  /// Takes the indices of two records, and an alignment in the coordinates of the whole records.
  /// All the alignments of one query must come together.
  virtual void write(std::size_t query, std::size_t target, const Alignment& alignment) = 0;

  /// Writes what was held back; the caller then commits the output. Returns warnings for the user on what the
  /// format could not hold as it was, such as names that had to change.
  virtual std::vector<std::string> finish() { return {}; }
};

/// The output must outlive the writer. Throws InputError for VCF with proteins, so make the writer before
/// aligning.
std::unique_ptr<AlignmentWriter> make_writer(AlignmentFormat format, io::Output& output,
                                             const WriterOptions& options);

}  // namespace headrace::seq
