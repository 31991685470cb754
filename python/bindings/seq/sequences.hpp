#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/advice.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/reader.hpp"
#include "headrace/seq/sequence_files.hpp"

namespace headrace::python {

/// One argument's sequences. It is made and destroyed with the GIL, and used without.
class Sequences {
 public:
  using FileReader = seq::SequenceFile (*)(const std::filesystem::path&, const Cancellation&);

  /// A part is a file's path as `bytes`, or three tuples: letters, names and descriptions. Without names, a
  /// record is named by its index. `name` is for messages.
  Sequences(const nanobind::list& parts, std::string name);

  /// Whether all parts are files. Otherwise `open` reads any files whole.
  bool is_streamed() const;
  /// Of the letters in memory, if all of them are.
  std::optional<double> length() const;

  std::span<const seq::Record> read(const seq::Adviser& adviser, FileReader read_file = seq::read_sequences);
  seq::RecordSource& open(const seq::Adviser& adviser, const Cancellation& reading);
  /// After the job has read the source of `open`.
  void warn_of_files(const seq::Adviser& adviser) const;

  /// A name in memory may hold spaces, at which a record's header is cut. This is the whole one.
  std::string_view whole_name(std::int64_t record, std::string_view first_word) const;

 private:
  struct Entry {
    std::string_view letters;
    std::optional<std::string_view> name{};
    std::string_view description{};
  };

  struct Part {
    std::filesystem::path file{};
    std::vector<Entry> entries{};
  };

  void add(const Entry& entry, const Cancellation& cancellation);

  nanobind::tuple owner_;
  std::string name_;
  std::vector<Part> parts_;
  std::vector<seq::Record> records_;
  std::optional<seq::RecordList> list_;
  std::optional<seq::SequenceFiles> files_;
};

}  // namespace headrace::python
