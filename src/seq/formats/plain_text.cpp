// Each loop loads a vector, stores it, and finds its first character of another kind: one pass both checks
// and copies. No loop writes more than it has read.
#include "seq/formats/plain_text.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/formats/plain_text.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Signed, so that what is not ASCII counts as below the control characters.
using Tag = hn::CappedTag<std::int8_t, 64>;
using Bytes = hn::Vec<Tag>;

enum class Kind : std::uint8_t { residues, visible, printable };

template <Kind Wanted>
HWY_INLINE auto others(Bytes bytes) {
  const Tag tag;
  if constexpr (Wanted == Kind::residues) {
    // This moves the letters of both cases to the lowest values.
    const Bytes moved = hn::Add(hn::Or(bytes, hn::Set(tag, 0x20)), hn::Set(tag, 128 - 'a'));
    return hn::AndNot(hn::Eq(bytes, hn::Set(tag, '*')), hn::Gt(moved, hn::Set(tag, -128 + 'z' - 'a')));
  } else {
    // Adding one turns DEL negative.
    return hn::Lt(hn::Add(bytes, hn::Set(tag, 1)), hn::Set(tag, (Wanted == Kind::visible ? '!' : ' ') + 1));
  }
}

class Cursor {
 public:
  explicit Cursor(std::string_view text)
      : begin_(text.data()), end_(text.data() + text.size()), at_(begin_) {}

  /// Copies characters of that kind, and returns the first other one, or 0 near the end.
  template <Kind Wanted>
  HWY_INLINE char copy(char*& to) {
    const Tag tag;
    const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
    for (; end_ - at_ > lanes; at_ += lanes, to += lanes) {
      const Bytes bytes = hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(at_));
      hn::StoreU(bytes, tag, reinterpret_cast<std::int8_t*>(to));
      if (const std::ptrdiff_t count = hn::FindFirstTrue(tag, others<Wanted>(bytes)); count >= 0) {
        at_ += count;
        to += count;
        return *at_;
      }
    }
    return 0;
  }

  /// The character that was returned last must be a newline.
  HWY_INLINE void end_line() {
    ++at_;
    ++lines_;
  }

  HWY_INLINE bool skip(char sign) {
    const bool found = *at_ == sign;
    at_ += found ? 1 : 0;
    return found;
  }

  HWY_INLINE char peek() const { return *at_; }
  HWY_INLINE LinesTaken taken() const {
    return {.bytes = static_cast<std::size_t>(at_ - begin_), .lines = lines_};
  }

 private:
  const char* begin_;
  const char* end_;
  const char* at_;  // Never at the end.
  std::int64_t lines_ = 0;
};

template <Kind Wanted>
HWY_INLINE bool copy_line(Cursor& cursor, char*& to) {
  if (cursor.copy<Wanted>(to) != '\n') {
    return false;
  }
  cursor.end_line();
  return true;
}

// A name, and perhaps one space and a description. Spaces at the end are dropped.
HWY_INLINE bool copy_header(Cursor& cursor, char*& to) {
  const char* const name = to;
  const char after_name = cursor.copy<Kind::visible>(to);
  char* const space = to;
  if (to == name || (after_name != ' ' && after_name != '\n')) {
    return false;
  }
  if (after_name == '\n') {
    cursor.end_line();
    return true;
  }
  if (!copy_line<Kind::printable>(cursor, to)) {
    return false;
  }
  while (to[-1] == ' ') {
    --to;
  }
  return to == space || space[1] != ' ';
}

struct Outputs {
  char* letters;
  char* headers;
  char* qualities;
};

// Only the next header shows that a record has ended.
HWY_INLINE bool copy_fasta_record(Cursor& cursor, Outputs& to) {
  if (!cursor.skip('>') || !copy_header(cursor, to.headers)) {
    return false;
  }
  while (cursor.peek() != '>') {
    if (!copy_line<Kind::residues>(cursor, to.letters)) {
      return false;
    }
  }
  *to.letters++ = '\n';
  return true;
}

HWY_INLINE bool copy_fastq_record(Cursor& cursor, Outputs& to) {
  const Outputs start = to;
  char* unwanted = to.qualities;
  if (!cursor.skip('@') || !copy_header(cursor, to.headers) ||
      !copy_line<Kind::residues>(cursor, to.letters) || cursor.peek() != '+' ||
      !copy_line<Kind::printable>(cursor, unwanted) || !copy_line<Kind::visible>(cursor, to.qualities)) {
    return false;
  }
  *to.letters++ = '\n';
  *to.qualities++ = '\n';
  return to.letters - start.letters == to.qualities - start.qualities && to.letters - start.letters > 1;
}

LinesTaken copy_letters(std::string_view text, char* room, std::string& letters) {
  Cursor cursor(text);
  LinesTaken taken;
  for (char* to = room; copy_line<Kind::residues>(cursor, to);) {
    taken = cursor.taken();
  }
  letters.append(room, taken.bytes - taken.lines);
  return taken;
}

LinesTaken copy_records(std::string_view text, bool fastq, const BatchLimits& limits, char* letters,
                        char* headers, char* qualities, RecordBatch& batch) {
  const std::int64_t old_text = std::ssize(batch.text);
  const std::int64_t old_headers = std::ssize(batch.headers);
  Cursor cursor(text);
  Outputs to{.letters = letters, .headers = headers, .qualities = qualities};
  LinesTaken taken;
  while (batch.size() < limits.records && batch.total_letters() < limits.letters &&
         (fastq ? copy_fastq_record(cursor, to) : copy_fasta_record(cursor, to))) {
    taken = cursor.taken();
    batch.starts.push_back(old_text + (to.letters - letters));
    batch.header_starts.push_back(old_headers + (to.headers - headers));
  }
  batch.text.append(letters, batch.starts.back() - old_text);
  batch.headers.append(headers, batch.header_starts.back() - old_headers);
  if (fastq && limits.keep_qualities) {
    batch.qualities.append(qualities, batch.starts.back() - old_text);
  }
  return taken;
}

}  // namespace
}  // namespace headrace::seq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq {
namespace {

char* room_for(std::string_view text, std::vector<char>& room) {
  if (room.size() < text.size()) {
    room.resize(text.size());
  }
  return room.data();
}

}  // namespace

HWY_EXPORT(copy_letters);
HWY_EXPORT(copy_records);

LinesTaken PlainText::take_letters(std::string_view text, std::string& letters) {
  return HWY_DYNAMIC_DISPATCH(copy_letters)(text, room_for(text, letters_), letters);
}

LinesTaken PlainText::take_records(std::string_view text, bool fastq, const BatchLimits& limits,
                                   RecordBatch& batch) {
  if (text.size() < 2) {
    return {};
  }
  return HWY_DYNAMIC_DISPATCH(copy_records)(text, fastq, limits, room_for(text, letters_),
                                            room_for(text, headers_), room_for(text, qualities_), batch);
}

}  // namespace headrace::seq
#endif
