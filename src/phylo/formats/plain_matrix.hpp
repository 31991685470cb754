// Alignments in FASTA and PHYLIP.
#pragma once

#include <optional>

#include "phylo/formats/alignment.hpp"
#include "phylo/formats/scanner.hpp"

namespace headrace::phylo {

/// Whether a text begins as one of them does.
bool is_plain_matrix(const Text& text);

/// PHYLIP may be sequential or interleaved, with names that end at a blank or after ten letters. Without a
/// type, digits mean standard data, and nine in ten letters from ACGTUN mean DNA.
Alignment read_plain_matrix(const Text& text, std::optional<DataType> type);

}  // namespace headrace::phylo
