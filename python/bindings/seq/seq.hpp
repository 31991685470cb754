// The sequence jobs, and what they share. Each takes all the arguments of its Python function as `keywords`.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "frame/keywords.hpp"
#include "frame/table.hpp"
#include "headrace/core/context.hpp"
#include "headrace/seq/advice.hpp"

namespace headrace::python {

/// For `Parts`, see sequences.hpp.
using Parts = nb::list;

Table seq_align(const Parts& query_parts, const Parts& target_parts, nb::dict arguments);
Table seq_search(const Parts& query_parts, const Parts& database_parts, nb::dict arguments);
Table seq_find(const Parts& pattern_parts, const Parts& record_parts, nb::dict arguments);
Table seq_grep(const nb::list& patterns, const nb::list& pattern_files, const nb::list& files,
               nb::dict arguments);

std::optional<seq::Alphabet> alphabet_of(const Keywords& keywords);
seq::Strand strand_of(const Keywords& keywords);
seq::ScoringRequest scoring_of(const Keywords& keywords);

/// Keeps warnings in the table, and spells options as keywords.
seq::Adviser adviser_for(const Context& context, Table& table);

}  // namespace headrace::python
