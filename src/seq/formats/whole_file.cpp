// Files that are read into memory whole: sequences, and the patterns of `find`.
#include <fmt/core.h>

#include <bit>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/seq/patterns.hpp"
#include "headrace/seq/reader.hpp"
#include "seq/formats/parser.hpp"

namespace headrace::seq {
namespace {

// An open hash table, since for a million records std::unordered_set takes longer than reading them does.
std::optional<std::string_view> first_repeated_name(const std::vector<Record>& records) {
  struct Slot {
    std::size_t hash = 0;
    const Record* record = nullptr;
  };
  std::vector<Slot> slots(std::bit_ceil(2 * records.size()));
  for (const Record& record : records) {
    const std::size_t hash = std::hash<std::string>()(record.name);
    std::size_t place = hash & (slots.size() - 1);
    for (; slots[place].record != nullptr; place = (place + 1) & (slots.size() - 1)) {
      if (slots[place].hash == hash && slots[place].record->name == record.name) {
        return record.name;
      }
    }
    slots[place] = {.hash = hash, .record = &record};
  }
  return std::nullopt;
}

void check_not_empty(const SequenceFile& file, const std::string& name) {
  if (file.records.empty()) {
    throw InputError(fmt::format("{}: there are no sequences in it", name));
  }
}

SequenceFile read_records(SequenceParser& parser) {
  const std::string& name = parser.input().name();
  SequenceFile file;
  for (Record record; parser.read_record(record);) {
    file.records.push_back(std::exchange(record, {}));
  }
  check_not_empty(file, name);
  file.notes = parser.notes();
  if (const std::optional<std::string_view> repeated = first_repeated_name(file.records)) {
    file.notes.push_back(
        fmt::format("{}: several records are called {}; all are kept", name, io::quote(*repeated)));
  }
  return file;
}

SequenceFile read_list(SequenceParser& parser) {
  SequenceFile file;
  for (std::string letters; parser.read_listed_pattern(letters);) {
    file.records.push_back({.name = letters, .letters = letters});
  }
  check_not_empty(file, parser.input().name());
  if (file.records.size() > 1) {
    file.notes.push_back(parser.input().name() + ": there is no header line, so each line is a pattern");
  }
  return file;
}

}  // namespace

SequenceFile read_sequences(io::Input input) {
  SequenceParser parser(std::move(input));
  return read_records(parser);
}

SequenceFile read_sequences(const std::filesystem::path& path, const Cancellation& cancellation) {
  return read_sequences(io::Input(path, cancellation));
}

SequenceFile read_patterns(io::Input input) {
  SequenceParser parser(std::move(input));
  return parser.at_bare_text() ? read_list(parser) : read_records(parser);
}

SequenceFile read_patterns(const std::filesystem::path& path, const Cancellation& cancellation) {
  return read_patterns(io::Input(path, cancellation));
}

}  // namespace headrace::seq
