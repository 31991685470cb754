#include <fmt/core.h>

#include "seq/formats/writers.hpp"

namespace headrace::seq {
namespace {

void append_wrapped(std::string_view row, std::string& text) {
  constexpr std::size_t line_length = 60;
  for (std::size_t start = 0; start < row.size(); start += line_length) {
    text += row.substr(start, line_length);
    text += '\n';
  }
}

}  // namespace

void append_gapped_fasta(const RecordView& query, const RecordView& target, const Alignment& alignment,
                         std::string& text) {
  const GappedRows rows = gapped_rows(query, target, alignment);
  text += fmt::format(">{} range={} strand={} score={}\n", query.name,
                      format_range(alignment.query_begin, alignment.query_end), alignment.reverse ? '-' : '+',
                      format_score(alignment.score));
  append_wrapped(rows.query, text);
  text +=
      fmt::format(">{} range={}\n", target.name, format_range(alignment.target_begin, alignment.target_end));
  append_wrapped(rows.target, text);
}

}  // namespace headrace::seq
