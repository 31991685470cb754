#include "headrace/seq/reader.hpp"

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "seq/formats/parser.hpp"
#include "seq/formats/string_room.hpp"

namespace headrace::seq {
namespace {

// Room for a whole batch at once, where the limit or the file says how much that is.
void reserve_batch(RecordBatch& batch, const BatchLimits& limits, std::optional<std::int64_t> file_size) {
  constexpr std::int64_t most_on_trust = std::int64_t{1} << 26;
  constexpr std::int64_t overshoot = 1 << 18;
  const std::int64_t letters = std::min(limits.letters, file_size.value_or(most_on_trust));
  if (letters >= overshoot && letters > static_cast<std::int64_t>(batch.text.capacity())) {
    reserve_in_huge_pages(batch.text, letters + letters / 16 + overshoot);
  }
}

// Adds the next record, or as much of it as there is room for. False at the end.
bool read_carefully(SequenceParser& parser, RecordBatch& batch, const BatchLimits& limits) {
  if (!parser.begin_record()) {
    return false;
  }
  const std::size_t start = batch.text.size();
  const auto room =
      static_cast<std::size_t>(std::max<std::int64_t>(limits.letters - batch.total_letters(), 1));
  parser.read_letters(batch.text, limits.split_records ? start + room : std::string::npos);
  batch.text += '\n';
  batch.starts.push_back(std::ssize(batch.text));
  if (limits.keep_qualities && parser.is_fastq()) {
    batch.qualities.append(parser.quality()).append(1, '\n');
  }
  batch.headers += parser.name();
  if (!parser.description().empty()) {
    batch.headers.append(1, ' ').append(parser.description());
  }
  batch.header_starts.push_back(std::ssize(batch.headers));
  batch.unfinished = parser.unfinished();
  return true;
}

void fill(SequenceParser& parser, RecordBatch& batch, const BatchLimits& limits) {
  const auto has_room = [&] {
    return batch.size() == 0 || (batch.size() < limits.records && batch.total_letters() < limits.letters);
  };
  do {
    parser.read_plain_records(batch, limits);
  } while (has_room() && read_carefully(parser, batch, limits) && has_room());
}

}  // namespace

SequenceReader::SequenceReader(io::Input input)
    : parser_(std::make_unique<SequenceParser>(std::move(input))) {}
SequenceReader::SequenceReader(SequenceReader&&) noexcept = default;
SequenceReader& SequenceReader::operator=(SequenceReader&&) noexcept = default;
SequenceReader::~SequenceReader() = default;

bool SequenceReader::next(Record& record) {
  return parser_->read_record(record);
}

bool SequenceReader::next_batch(RecordBatch& batch, const BatchLimits& limits) {
  if (fault_) {
    std::rethrow_exception(fault_);
  }
  batch.clear();
  batch.first_record = parser_->records() - (parser_->unfinished() ? 1 : 0);
  batch.first_offset = parser_->unfinished() ? next_offset_ : 0;
  reserve_batch(batch, limits, parser_->input().size());
  try {
    fill(*parser_, batch, limits);
  } catch (const InputError&) {
    if (batch.size() == 0) {
      throw;
    }
    fault_ = std::current_exception();
    batch.text.resize(batch.starts.back());
  }
  if (batch.unfinished) {
    next_offset_ = batch.length(batch.size() - 1) + (batch.size() == 1 ? batch.first_offset : 0);
  }
  return batch.size() > 0;
}

std::string SequenceReader::name() const {
  return parser_->input().name();
}

std::optional<std::int64_t> SequenceReader::expected_letters() const {
  const std::optional<std::int64_t> bytes = parser_->input().size();
  return bytes && parser_->is_fastq() ? *bytes / 2 : bytes;
}

std::vector<std::string> SequenceReader::notes() const {
  return parser_->notes();
}

}  // namespace headrace::seq
