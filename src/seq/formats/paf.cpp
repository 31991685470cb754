#include <algorithm>

#include "seq/formats/line.hpp"
#include "seq/formats/writers.hpp"

namespace headrace::seq {

void append_paf(const RecordView& query, const RecordView& target, const Alignment& alignment,
                std::string& text) {
  constexpr std::size_t fields = 16;
  constexpr std::string_view unknown_mapping_quality = "255";
  std::int64_t matches = 0;
  std::int64_t length = 0;
  for (const EditRun& run : alignment.cigar) {
    matches += run.edit == Edit::match ? run.length : 0;
    length += run.length;
  }
  if (!alignment.has_path) {
    length =
        std::max(alignment.query_end - alignment.query_begin, alignment.target_end - alignment.target_begin);
  }

  Line line(text, query.name.size() + target.name.size() +
                      (fields + alignment.cigar.size()) * Line::longest_number);
  line << query.name << '\t' << query.length() << '\t' << alignment.query_begin << '\t'
       << alignment.query_end;
  line << '\t' << (alignment.reverse ? '-' : '+') << '\t';
  line << target.name << '\t' << target.length() << '\t' << alignment.target_begin << '\t'
       << alignment.target_end;
  line << '\t' << matches << '\t' << length << '\t' << unknown_mapping_quality;
  if (is_whole(alignment.score)) {
    line << "\tAS:i:" << static_cast<std::int64_t>(alignment.score);
  } else {
    line << "\tAS:f:" << format_score(alignment.score);
  }
  if (alignment.has_path) {
    line << "\tNM:i:" << length - matches << "\tcg:Z:";
    for (const EditRun& run : alignment.cigar) {
      line << run.length << static_cast<char>(run.edit);
    }
  }
  line << '\n';
}

}  // namespace headrace::seq
