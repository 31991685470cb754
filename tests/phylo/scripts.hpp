// Scripts and alignments for tests and benchmarks.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/phylo/script.hpp"
#include "phylo/random.hpp"
#include "phylo/script/plan.hpp"

namespace headrace::test {

inline phylo::Script script_of(std::string text, const phylo::ScriptOptions& options = {}) {
  return phylo::Script(io::Input::from_memory("test.nex", std::move(text)), options);
}

inline phylo::Analysis first_analysis(const phylo::Script& script) {
  return script.plan().analyses().front()->analysis;
}

inline std::string with_commands(std::string_view matrix, std::string_view commands) {
  return fmt::format("{}begin mrbayes;\n{}\nend;\n", matrix, commands);
}

/// The commands need no `mcmc` at their end.
inline phylo::Analysis analysis_of(std::string_view matrix, std::string_view commands = "") {
  return first_analysis(script_of(with_commands(matrix, commands)));
}

/// Each row is an earlier one with a fifth of its cells drawn again. A symbol may be listed more than once.
inline std::vector<std::string> related_rows(int taxa, int characters, std::string_view symbols,
                                             std::uint64_t seed = 1) {
  phylo::Random random(seed, 0);
  std::vector<std::string> rows;
  for (int taxon = 0; taxon < taxa; ++taxon) {
    std::string row = taxon == 0 ? std::string(characters, ' ') : rows[random.below(taxon)];
    for (char& cell : row) {
      if (taxon == 0 || random.below(5) == 0) {
        cell = symbols[random.below(static_cast<int>(symbols.size()))];
      }
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

/// The taxa are t1, t2 and so on.
inline std::string matrix_of(std::string_view datatype, const std::vector<std::string>& rows) {
  std::string text = fmt::format(
      "#NEXUS\nbegin data;\ndimensions ntax={} nchar={};\nformat datatype={} gap=- missing=?;\nmatrix\n",
      rows.size(), rows.front().size(), datatype);
  for (std::size_t taxon = 0; taxon < rows.size(); ++taxon) {
    text += fmt::format("t{} {}\n", taxon + 1, rows[taxon]);
  }
  return text + ";\nend;\n";
}

inline constexpr std::string_view bases = "AAAACCCGGGTTTT-";
inline constexpr std::string_view residues = "ARNDCQEGHILKMFPSTWYV-";

inline std::string dna_matrix(int taxa, int characters) {
  return matrix_of("dna", related_rows(taxa, characters, bases));
}

/// 60 characters of DNA, 20 of protein, 15 of morphology and 15 restriction sites.
inline std::string mixed_matrix(int taxa) {
  std::vector<std::string> rows = related_rows(taxa, 60, bases);
  for (const auto& [characters, symbols] : {std::pair(20, residues), {15, "0001112345?"}, {15, "01"}}) {
    const std::vector<std::string> more = related_rows(taxa, characters, symbols);
    for (int taxon = 0; taxon < taxa; ++taxon) {
      rows[taxon] += more[taxon];
    }
  }
  return matrix_of("mixed(dna:1-60,protein:61-80,standard:81-95,restriction:96-110)", rows);
}

}  // namespace headrace::test
