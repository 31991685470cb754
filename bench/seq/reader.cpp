// How fast one thread parses files of the usual shapes, from the page cache: bytes of text over
// processor time, the kernel's included.
#include "seq/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <random>
#include <string>

#include "harness/program.hpp"
#include "headrace/io/output.hpp"
#include "headrace/seq/reader.hpp"

namespace headrace::bench {
namespace {

constexpr std::int64_t file_letters = 120'000'000;

struct Shape {
  std::string_view name;
  std::string_view alphabet;
  std::int64_t shortest;
  std::int64_t longest;
  std::int64_t line_width;
  std::string_view description{};
  bool fastq = false;
  std::string_view suffix{};
};

constexpr std::string_view bases = "ACGT";
constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYV";
constexpr std::string_view protein_title = " Uncharacterized protein OS=Escherichia coli GN=yfcA PE=4 SV=1";

constexpr auto shapes = std::to_array<Shape>({
    {.name = "genome",
     .alphabet = bases,
     .shortest = file_letters,
     .longest = file_letters,
     .line_width = 60},
    {.name = "one-line",
     .alphabet = bases,
     .shortest = file_letters,
     .longest = file_letters,
     .line_width = file_letters},
    {.name = "proteins",
     .alphabet = amino_acids,
     .shortest = 50,
     .longest = 800,
     .line_width = 60,
     .description = protein_title},
    {.name = "reads", .alphabet = bases, .shortest = 150, .longest = 150, .line_width = 150},
    {.name = "fastq",
     .alphabet = bases,
     .shortest = 150,
     .longest = 150,
     .line_width = 150,
     .description = " 1:N:0:ATCACG",
     .fastq = true},
    {.name = "gzip",
     .alphabet = bases,
     .shortest = 10'000'000,
     .longest = 10'000'000,
     .line_width = 60,
     .suffix = ".gz"},
});

class SampleFile {
 public:
  explicit SampleFile(const Shape& shape) : file_(fmt::format("reader.fa{}", shape.suffix)) {
    std::mt19937 random(1);
    std::string pool(1 << 20, ' ');
    std::ranges::generate(pool, [&] { return shape.alphabet[random() % shape.alphabet.size()]; });
    // Compressing is slow.
    const std::int64_t wanted = shape.suffix.empty() ? file_letters : shape.longest;
    io::Output output(path());
    while (letters_ < wanted) {
      const std::int64_t length = std::uniform_int_distribution(shape.shortest, shape.longest)(random);
      const std::string text = record_text(shape, pool, length);
      output.write(text);
      bytes_ += std::ssize(text);
      letters_ += length;
      ++records_;
    }
    output.commit();
  }

  const std::filesystem::path& path() const { return file_.path(); }
  std::int64_t bytes() const { return bytes_; }
  std::int64_t letters() const { return letters_; }

 private:
  std::string record_text(const Shape& shape, std::string_view pool, std::int64_t length) const {
    std::string text = fmt::format("{}record{}{}\n", shape.fastq ? '@' : '>', records_, shape.description);
    for (std::int64_t done = 0; done < length;) {
      const std::int64_t wanted = std::min(length - done, shape.line_width - done % shape.line_width);
      const std::string_view part = pool.substr((letters_ + done) % std::ssize(pool), wanted);
      text += part;
      done += std::ssize(part);
      if (std::ssize(part) == wanted) {
        text += '\n';
      }
    }
    return shape.fastq ? text + "+\n" + std::string(length, 'F') + '\n' : text;
  }

  ScratchFile file_;
  std::int64_t bytes_ = 0;
  std::int64_t letters_ = 0;
  std::int64_t records_ = 0;
};

std::int64_t bytes_unparsed(const SampleFile& file) {
  io::Input input(file.path());
  std::vector<char> buffer(1 << 17);
  std::int64_t bytes = 0;
  while (const std::size_t count = input.read(buffer)) {
    bytes += static_cast<std::int64_t>(count);
  }
  return bytes;
}

std::int64_t letters_in_batches(const SampleFile& file) {
  seq::SequenceReader reader{io::Input(file.path())};
  std::int64_t letters = 0;
  for (seq::RecordBatch batch; reader.next_batch(batch, {.split_records = true});) {
    letters += batch.total_letters();
  }
  return letters;
}

std::int64_t letters_in_records(const SampleFile& file) {
  seq::SequenceReader reader{io::Input(file.path())};
  std::int64_t letters = 0;
  for (seq::Record record; reader.next(record);) {
    letters += record.length();
  }
  return letters;
}

void parse(Trial& trial, const Shape& shape) {
  trial.cpu(1);
  const SampleFile file(shape);
  const auto rate = [&](std::int64_t (*read)(const SampleFile&), std::int64_t expected) {
    const double seconds = trial.median([&] {
      const std::clock_t start = std::clock();
      check_answer("the count", read(file) == expected);
      return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    });
    return static_cast<double>(file.bytes()) / 1e9 / seconds;
  };
  const double batches = rate(letters_in_batches, file.letters());
  const double records = rate(letters_in_records, file.letters());
  const Limit limit{.value = rate(bytes_unparsed, file.bytes()), .name = "reading without parsing"};
  trial.report({.name = "batches", .value = batches, .unit = "GB/s", .limit = limit});
  trial.report({.name = "whole records", .value = records, .unit = "GB/s", .limit = limit});
}

}  // namespace

std::vector<Benchmark> reader_benchmarks() {
  std::vector<Benchmark> benchmarks;
  benchmarks.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    benchmarks.push_back({.name = fmt::format("seq/read/cpu/{}", shape.name),
                          .summary = "Parsing a generated file of that kind on one thread",
                          .run = [&shape](Trial& trial) { parse(trial, shape); }});
  }
  return benchmarks;
}

}  // namespace headrace::bench
