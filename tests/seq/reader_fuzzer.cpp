#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "headrace/seq/reader.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

struct Reading {
  std::vector<Record> records;
  std::vector<std::string> messages;

  bool operator==(const Reading&) const = default;
};

void read_one_by_one(SequenceReader& reader, std::vector<Record>& records) {
  for (Record record; reader.next(record);) {
    const bool qualities_fit = record.quality.empty() || record.quality.size() == record.letters.size();
    if (record.name.empty() || !qualities_fit || !std::ranges::all_of(record.letters, is_residue)) {
      std::abort();
    }
    records.push_back(record);
  }
}

void read_batches(SequenceReader& reader, const BatchLimits& limits, std::vector<Record>& records) {
  std::string earlier_pieces;
  for (RecordBatch batch; reader.next_batch(batch, limits);) {
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      earlier_pieces += batch.letters(index);
      if (index + 1 < batch.size() || !batch.unfinished) {
        records.push_back(batch.record(index));
        records.back().letters = std::exchange(earlier_pieces, {});
      }
    }
  }
}

template <class Read>
Reading reading_of(const std::string& bytes, Read read) {
  Reading reading;
  try {
    SequenceReader reader(io::Input::from_memory("fuzz", bytes));
    read(reader, reading.records);
    reading.messages = reader.notes();
  } catch (const InputError& error) {
    reading.messages = {error.what()};
  }
  return reading;
}

bool is_compressed(const std::string& bytes) {
  return !io::Input::from_memory("fuzz", bytes).size();
}

// Batches take the fast paths, and must agree with the careful one.
void check(const std::string& bytes) {
  const BatchLimits limits{.letters = 1 + std::ssize(bytes) % 97,
                           .records = 1 + std::ssize(bytes) % 5,
                           .split_records = bytes.size() % 2 == 0,
                           .keep_qualities = true};
  const auto in_batches = [&](SequenceReader& reader, std::vector<Record>& records) {
    read_batches(reader, limits, records);
  };
  if (reading_of(bytes, read_one_by_one) != reading_of(bytes, in_batches)) {
    std::abort();
  }
}

}  // namespace
}  // namespace headrace::seq

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (headrace::seq::is_compressed(bytes)) {
    return -1;  // That has a fuzzer of its own.
  }
  headrace::seq::check(bytes);
  // The fast paths stay a vector away from the end.
  headrace::seq::check(bytes + "\n#" + std::string(64, '#'));
  return 0;
}
