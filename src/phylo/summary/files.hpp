// What the readers and writers of summaries share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/phylo/summary.hpp"
#include "phylo/formats/scanner.hpp"

namespace headrace::phylo {

/// Without a last line that has no end, unless it ends a statement: the file may be growing, or its run
/// killed.
Text read_samples(const std::filesystem::path& path, const Cancellation& cancellation,
                  std::vector<std::string>& notes);

/// An empty `id` gets what the text's `[ID: ...]` says, or 0. Any other gets a note if it differs.
void take_id(const Text& text, std::string& id, std::vector<std::string>& notes);

/// The samples of each run that count.
struct Window {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Throws InputError if the burn-in leaves none.
Window window_of(const std::vector<std::filesystem::path>& files, const std::vector<std::int64_t>& lengths,
                 const BurnIn& burn_in, std::vector<std::string>& notes);

void write_whole(const std::filesystem::path& name, std::string_view ending, std::string_view text);

/// The numbers of a table's row, each behind a tab. What is missing is `NA`.
std::string cells(std::initializer_list<std::optional<double>> values, int digits);

}  // namespace headrace::phylo
