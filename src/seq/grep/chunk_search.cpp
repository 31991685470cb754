#include "seq/grep/chunk_search.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace headrace::seq::grepping {
namespace {

/// The lines that begin in a chunk. Takes no longer than the chunk is long if none does.
Span lines_of(std::string_view text, kernel::Chunk chunk) {
  const std::int64_t end = std::min(chunk.end, std::ssize(text));
  const std::int64_t begin = chunk.begin == 0 ? 0 : past_first_newline(text, {chunk.begin - 1, end});
  return begin == end ? Span{} : Span{begin, past_first_newline(text, {end - 1, std::ssize(text)})};
}

void append_field(std::string& output, std::int64_t number) {
  std::array<char, 24> digits;
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size() - 1, number).ptr;
  *end = ':';
  output.append(digits.data(), end + 1 - digits.data());
}

}  // namespace

ChunkSearch::ChunkSearch(const Matcher& matcher, const GrepOptions& options,
                         std::span<const std::filesystem::path> files, std::int64_t most_bytes,
                         Context& worker)
    : matcher_(&matcher),
      options_(&options),
      files_(files),
      most_bytes_(most_bytes),
      cancellation_(worker.options().cancellation),
      cursor_(matcher, worker) {}

Findings ChunkSearch::search(const TextBatch& batch, kernel::Chunk& chunk) {
  batch_ = &batch;
  text_ = batch.text();
  output_.clear();
  const Span lines = lines_of(text_, chunk);
  cursor_.start(text_, lines);
  Findings findings;
  for (std::size_t part = 0; part < batch.parts.size(); ++part) {
    part_ = &batch.parts[part];
    const Span own{std::max(lines.begin, part_->span.begin), std::min(lines.end, part_->span.end)};
    if (own.size() <= 0) {
      continue;
    }
    const std::int64_t printed = std::ssize(output_);
    const std::int64_t reached = search_part(own);
    if (selected_ > 0) {
      findings.tallies.push_back(
          {.part = part, .lines = selected_, .output = {printed, std::ssize(output_)}});
    }
    if (output_is_full()) {
      chunk.end = std::min(chunk.end, reached);
      break;
    }
  }
  // A copy is of the right size, and leaves the worker a buffer that need not grow again. But one that a long
  // line has swollen is not worth keeping.
  findings.output = std::ssize(output_) > 2 * most_bytes_ ? std::move(output_) : std::string(output_);
  return findings;
}

/// Returns how far it got.
std::int64_t ChunkSearch::search_part(Span lines) {
  selected_ = 0;
  if (options_->line_numbers) {
    numbered_place_ = lines.begin;
    line_number_ = 1 + part_->lines_before + batch_->newlines_before(lines.begin) -
                   batch_->newlines_before(part_->span.begin);
  }
  while (lines.size() > 0 && !output_is_full() && !(selected_ > 0 && stops_at_first(options_->report))) {
    const Span matching = next_matching_lines(lines);
    const Span wanted = options_->invert ? Span{lines.begin, matching.begin} : matching;
    const std::int64_t reached = wanted.size() > 0 ? select(wanted) : wanted.end;
    lines.begin = reached < wanted.end ? reached : matching.end;
  }
  return lines.begin;
}

/// The first line with a match, or all if all are known to have one. If none has, the empty span at the end.
Span ChunkSearch::next_matching_lines(Span lines) {
  if (matcher_->matches_every_line()) {
    return lines;
  }
  const std::optional<Span> match = cursor_.peek(lines.begin);
  const std::int64_t match_end = match ? std::min(match->end, lines.end) : lines.end;
  while (matcher_->has_trivial_patterns() && lines.size() > 0) {
    cancellation_.throw_if_requested();
    const Span line{lines.begin, past_first_newline(text_, lines)};
    if (match_end < line.end || matcher_->matches_trivially(text_, line)) {
      return line;
    }
    lines.begin = line.end;
  }
  if (match_end == lines.end) {
    return {lines.end, lines.end};
  }
  return {past_last_newline(text_, {lines.begin, match_end}),
          past_first_newline(text_, {match_end, lines.end})};
}

/// Counts and prints the lines, and returns how far it got.
std::int64_t ChunkSearch::select(Span lines) {
  const bool prints_lines = options_->report == GrepReport::lines;
  const bool prints_matches = options_->report == GrepReport::matches && !options_->invert;
  const bool has_prefix = options_->file_names || options_->line_numbers || options_->byte_offsets;
  if (!prints_matches && !(prints_lines && has_prefix)) {
    selected_ += count_newlines(lines.of(text_));
    if (prints_lines) {
      output_ += lines.of(text_);
    }
    return lines.end;
  }
  while (lines.size() > 0 && !output_is_full()) {
    const Span line{lines.begin, past_first_newline(text_, lines)};
    if (prints_matches) {
      print_matches(line);
    } else {
      print_prefix(line.begin);
      output_ += line.of(text_);
    }
    ++selected_;
    lines.begin = line.end;
  }
  return lines.begin;
}

// Matches come in the order of their ends. `chosen_` holds what grep would print of those seen so far: a new
// one displaces all that it overlaps, unless the first of them begins before it.
void ChunkSearch::print_matches(Span line) {
  if (options_->extent == GrepExtent::word_and_line && !matcher_->has_several_patterns()) {
    print_match(line);
    return;
  }
  const auto print_those_ending_before = [this](std::int64_t position) {
    for (; !chosen_.empty() && chosen_.front().end < position; chosen_.pop_front()) {
      print_match(chosen_.front());
    }
  };
  const auto accepts = [this](Span match, std::int32_t pattern) {
    return matcher_->accepts(text_, match.end, pattern) ||
           (matcher_->accepts_as_sequel(text_, match.end) &&
            std::ranges::binary_search(chosen_, match.begin, {}, &Span::end));
  };
  chosen_.clear();
  for (auto match = cursor_.peek(line.begin, accepts); match && match->end < line.end;
       match = cursor_.peek(line.begin, accepts)) {
    cursor_.pop();
    std::size_t kept = chosen_.size();
    while (kept > 0 && chosen_[kept - 1].end > match->begin) {
      --kept;
    }
    if (kept == chosen_.size() || match->begin <= chosen_[kept].begin) {
      chosen_.resize(kept);
      chosen_.push_back(*match);
    }
    // No later match can reach back to these.
    print_those_ending_before(match->end - matcher_->engine()->reach());
  }
  print_those_ending_before(line.end);
}

void ChunkSearch::print_match(Span match) {
  print_prefix(match.begin);
  output_ += match.of(text_);
  output_ += '\n';
}

void ChunkSearch::print_prefix(std::int64_t position) {
  if (options_->file_names) {
    output_ += name_of(files_[part_->file]);
    output_ += ':';
  }
  if (options_->line_numbers) {
    line_number_ += count_newlines(Span{numbered_place_, position}.of(text_));
    numbered_place_ = position;
    append_field(output_, line_number_);
  }
  if (options_->byte_offsets) {
    append_field(output_, part_->bytes_before + position - part_->span.begin);
  }
}

}  // namespace headrace::seq::grepping
