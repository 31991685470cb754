// The readers behind the paths.
#pragma once

#include "headrace/io/input.hpp"
#include "headrace/mining/itemsets.hpp"
#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// `extension` tells the vecs formats, which have no signature.
Table read_table(io::Input input, std::string_view extension, const TableOptions& options);
Table read_text_table(io::Input input, const TableOptions& options);
Baskets read_baskets(CpuExecutor& cpu, io::Input input, const BasketOptions& options);

/// The places of the columns that a name, a number from 1, or a range of numbers means. Throws InputError for
/// none.
std::vector<std::size_t> columns_meant(const std::string& word, const std::vector<std::string>& names,
                                       std::size_t count, const std::string& file);

}  // namespace headrace::mining
