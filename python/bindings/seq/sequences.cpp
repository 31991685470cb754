#include "seq/sequences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "frame/text.hpp"
#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::python {
namespace {

bool is_letter(char character) {
  return (static_cast<unsigned char>((character | 0x20) - 'a') < 26) != (character == '*');
}

/// With no early exit, the compiler can use vectors.
bool are_letters(std::string_view text) {
  unsigned char others = 0;
  for (const char character : text) {
    others |= static_cast<unsigned char>(!is_letter(character));
  }
  return others == 0;
}

}  // namespace

Sequences::Sequences(const nb::list& parts, std::string name) : owner_(parts), name_(std::move(name)) {
  for (const nb::handle given : owner_) {
    Part& part = parts_.emplace_back();
    if (nb::isinstance<nb::bytes>(given)) {
      part.file = text_of(given);
      continue;
    }
    const auto letters = nb::cast<nb::tuple>(given[0]);
    const auto names = nb::cast<nb::tuple>(given[1]);
    const auto descriptions = nb::cast<nb::tuple>(given[2]);
    part.entries.reserve(letters.size());
    for (std::size_t index = 0; index < letters.size(); ++index) {
      part.entries.push_back(
          {.letters = text_of(letters[index]),
           .name = index < names.size() ? std::optional(text_of(names[index])) : std::nullopt,
           .description = index < descriptions.size() ? text_of(descriptions[index]) : ""});
    }
  }
}

bool Sequences::is_streamed() const {
  return !parts_.empty() && std::ranges::none_of(parts_, [](const Part& part) { return part.file.empty(); });
}

std::optional<double> Sequences::length() const {
  double length = 0;
  for (const Part& part : parts_) {
    if (!part.file.empty()) {
      return std::nullopt;
    }
    for (const Entry& entry : part.entries) {
      length += static_cast<double>(entry.letters.size() + 1);
    }
  }
  return length;
}

std::span<const seq::Record> Sequences::read(const seq::Adviser& adviser, FileReader read_file) {
  for (const Part& part : parts_) {
    if (!part.file.empty()) {
      seq::SequenceFile file = read_file(part.file, adviser.cancellation);
      std::ranges::for_each(file.notes, adviser.warn);
      std::ranges::move(file.records, std::back_inserter(records_));
    }
    if (records_.empty()) {
      records_.reserve(part.entries.size());
    }
    for (const Entry& entry : part.entries) {
      add(entry, adviser.cancellation);
    }
  }
  return records_;
}

void Sequences::add(const Entry& entry, const Cancellation& cancellation) {
  constexpr std::size_t piece_letters = 1 << 20;
  seq::Record record{.name = entry.name ? std::string(*entry.name) : std::to_string(records_.size()),
                     .description = std::string(entry.description)};
  record.letters.reserve(entry.letters.size());
  for (std::size_t first = 0; first < entry.letters.size(); first += piece_letters) {
    cancellation.throw_if_requested();
    const std::string_view piece = entry.letters.substr(first, piece_letters);
    if (!are_letters(piece)) {
      const std::size_t place = std::ranges::find_if_not(piece, is_letter) - piece.begin();
      throw InputError(
          fmt::format("{}: the sequence {} has {} at index {}, and only letters and '*' are taken", name_,
                      io::quote(record.name), io::quote(piece.substr(place, 1)), first + place));
    }
    record.letters += piece;
  }
  if (record.name.find('\n') != std::string::npos) {
    throw InputError(fmt::format("{}: the name {} has a line's end in it", name_, io::quote(record.name)));
  }
  records_.push_back(std::move(record));
}

seq::RecordSource& Sequences::open(const seq::Adviser& adviser, const Cancellation& reading) {
  if (!is_streamed()) {
    return list_.emplace(read(adviser), name_);
  }
  std::vector<std::filesystem::path> paths(parts_.size());
  std::ranges::transform(parts_, paths.begin(), &Part::file);
  return files_.emplace(std::move(paths), reading);
}

void Sequences::warn_of_files(const seq::Adviser& adviser) const {
  if (files_) {
    std::ranges::for_each(files_->notes(), adviser.warn);
  }
}

std::string_view Sequences::whole_name(std::int64_t record, std::string_view first_word) const {
  return files_ ? first_word : std::string_view(records_[record].name);
}

}  // namespace headrace::python
