// Rankings, arrays and text as results.
#pragma once

#include <functional>

#include "frame/command.hpp"
#include "headrace/io/number_type.hpp"
#include "headrace/mining/knn.hpp"

namespace headrace::cli {

/// As `write_lines`. Other results here go to .npy as arrays, so it refuses that name.
void write_text(Invocation& invocation, io::Output* output, std::int64_t count,
                const std::function<void(std::string&, std::int64_t)>& add);

void write_npy(io::Output& output, io::NumberType type, std::vector<std::int64_t> shape,
               std::span<const std::byte> bytes);

/// The rows as .ivecs or .npy, if the output is named so, or else lines of a query, a rank, a row and a
/// value. They are numbered as in their files. Without a table of queries, these are counted.
void write_ranking(Invocation& invocation, io::Output* output, const mining::Ranking& ranking,
                   const mining::Table& base, const mining::Table* queries);

}  // namespace headrace::cli
