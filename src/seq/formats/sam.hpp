// The parts of SAM that its two writers share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "headrace/seq/record_view.hpp"
#include "headrace/seq/writer.hpp"

namespace headrace::seq::sam {

inline constexpr std::string_view first_line = "@HD\tVN:1.6\tSO:unsorted\tGO:query\n";
inline constexpr std::string_view protein_note =
    "SAM cannot hold amino acids, so SEQ is '*'; the paf, pair and fasta formats suit proteins";

/// Nothing for an empty one: SAM allows no reference of length 0, and nothing can map to it.
void append_reference(std::string_view name, std::int64_t length, std::string& text);
std::string program_line(std::string command_line);

bool is_mapped(const Alignment& alignment);

struct Hit {
  RecordView query;  ///< Both names must be legal.
  std::string_view target_name;
  bool primary = true;
  bool protein = false;
};

void append_hit(const Hit& hit, const Alignment& alignment, std::string& text);

}  // namespace headrace::seq::sam
