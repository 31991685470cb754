// The TAXA, DATA and CHARACTERS blocks of NEXUS.
#pragma once

#include <optional>

#include "phylo/formats/alignment.hpp"
#include "phylo/formats/scanner.hpp"

namespace headrace::phylo {

/// The first token of a block's next statement, or nothing once its `end;` has been read.
std::optional<Token> next_in_block(Scanner& scanner, std::string_view block);

/// These read from behind `begin NAME;` to behind `end;`.
void skip_block(Scanner& scanner, std::string_view block);
Taxa read_taxa_block(Scanner& scanner);
/// `known` are the taxa of an earlier block, if they hold for this one.
Alignment read_data_block(Scanner& scanner, const Taxa& known);

}  // namespace headrace::phylo
