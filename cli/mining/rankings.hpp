// Rankings and arrays as results.
#pragma once

#include "frame/command.hpp"
#include "headrace/io/number_type.hpp"
#include "headrace/mining/knn.hpp"

namespace headrace::cli {

void write_npy(io::Output& output, io::NumberType type, std::vector<std::int64_t> shape,
               std::span<const std::byte> bytes);

/// The rows as .ivecs or .npy, if the output is named so, or else lines of a query, a rank, a row and a
/// value. They are numbered as in their files. Without a table of queries, these are counted.
void write_ranking(Invocation& invocation, io::Output* output, const mining::Ranking& ranking,
                   const mining::Table& base, const mining::Table* queries);

}  // namespace headrace::cli
