// SAM lists every target before its first alignment, and zipped targets are too many to hold. So their lines
// go straight out, while the alignments wait in a temporary file.
#include <algorithm>
#include <cstddef>
#include <string>

#include "headrace/seq/bulk_writer.hpp"
#include "seq/formats/legal_names.hpp"
#include "seq/formats/sam.hpp"
#include "seq/formats/writers.hpp"
#include "seq/temporary_file.hpp"

namespace headrace::seq {
namespace {

class ZippedSamWriter final : public BulkWriter {
 public:
  ZippedSamWriter(io::Output& output, const WriterOptions& options)
      : output_(&output),
        protein_(options.scoring.matrix.alphabet() == Alphabet::protein),
        command_line_(options.command_line) {
    output.write(sam::first_line);
  }

  // As if no name had to change, which only `write` can tell.
  void format(const AlignedPairs& pairs, std::string& text) const override {
    AlignedPair pair;
    for (std::int64_t index = 0; index < pairs.size(); ++index) {
      pairs.read(index, pair);
      sam::append_hit({.query = pair.query, .target_name = pair.target.name, .protein = protein_},
                      pair.alignment, text);
    }
  }

  void write(const AlignedPairs& pairs, std::string_view text) override {
    references_.clear();
    std::size_t line = 0;
    std::size_t written = 0;
    for (std::int64_t index = 0; index < pairs.size(); ++index) {
      const RecordView query = pairs.query(index);
      const RecordView target = pairs.target(index);
      const std::string_view query_name = query_names_.name_for(query.name);
      const std::string_view target_name = target_names_.name_for(target.name);
      sam::append_reference(target_name, target.length(), references_);
      const std::size_t next_line = text.find('\n', line) + 1;
      if (query_name != query.name || target_name != target.name) {
        hold_back(text.substr(written, line - written));
        write_renamed(pairs, index, query_name, target_name);
        written = next_line;
      }
      line = next_line;
    }
    hold_back(text.substr(written));
    output_->write(references_);
  }

  std::vector<std::string> finish() override {
    output_->write(sam::program_line(command_line_));
    held_back_.rewind();
    std::string block;
    for (std::size_t left = held_back_.size(); left > 0; left -= block.size()) {
      block.resize(std::min(left, std::size_t{1} << 20));
      held_back_.read(block.data(), block.size());
      output_->write(block);
    }
    std::vector<std::string> notes;
    query_names_.add_note(notes);
    target_names_.add_note(notes);
    if (protein_) {
      notes.emplace_back(sam::protein_note);
    }
    return notes;
  }

 private:
  void hold_back(std::string_view lines) { held_back_.write(lines.data(), lines.size()); }

  void write_renamed(const AlignedPairs& pairs, std::int64_t index, std::string_view query_name,
                     std::string_view target_name) {
    AlignedPair pair;
    pairs.read(index, pair);
    pair.query.name = query_name;
    std::string text;
    sam::append_hit({.query = pair.query, .target_name = target_name, .protein = protein_}, pair.alignment,
                    text);
    hold_back(text);
  }

  io::Output* output_;
  bool protein_;
  std::string command_line_;
  TemporaryFile held_back_{"SAM's alignments, which must follow its header,"};
  StreamedNames query_names_{NameRole::query};
  StreamedNames target_names_{NameRole::target};
  std::string references_;
};

}  // namespace

std::unique_ptr<BulkWriter> make_zipped_sam_writer(io::Output& output, const WriterOptions& options) {
  return std::make_unique<ZippedSamWriter>(output, options);
}

}  // namespace headrace::seq
