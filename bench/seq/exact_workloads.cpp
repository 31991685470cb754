#include "seq/exact_workloads.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <span>

#include "harness/trial.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::bench {
namespace {

using seq::match::Occurrence;
using Random = std::mt19937_64;
using Filler = std::function<void(std::span<char>, Random&)>;

constexpr std::int64_t text_bytes = 1'000'000'000;
constexpr std::int64_t bytes_per_planted = 10'000;
constexpr std::size_t usual_patterns = 10'000;

std::string generate(std::int64_t bytes, std::uint64_t seed, const Filler& fill) {
  constexpr std::int64_t block_bytes = 1'000'000;
  std::string text(bytes, '\n');
  Context context({.device = Device::cpu()});
  context.cpu().parallel_for(ceil_div(bytes, block_bytes), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t block = begin; block < end; ++block) {
      Random random(seed << 32 | block);
      const std::int64_t first = block * block_bytes;
      fill(std::span(text).subspan(first, std::min(block_bytes, bytes - first)), random);
    }
  });
  return text;
}

void fill_with_bases(std::span<char> block, Random& random) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < block.size(); ++index) {
    bits = index % 32 == 0 ? random() : bits >> 2;
    block[index] = "ACGT"[bits & 3];
  }
}

/// Each with the space or line's end that follows it.
std::vector<std::string> words_of_headers() {
  io::LineReader lines{io::Input(data_file("seq/headers.txt.gz"))};
  std::vector<std::string> words;
  while (const auto line = lines.next()) {
    words.emplace_back();
    for (const char byte : *line) {
      words.back() += byte;
      if (byte == ' ') {
        words.emplace_back();
      }
    }
    words.back() += '\n';
  }
  return words;
}

Filler filler_of(const std::vector<std::string>& words) {
  return [&words](std::span<char> block, Random& random) {
    while (!block.empty()) {
      block = block.subspan(words[random() % words.size()].copy(block.data(), block.size()));
    }
  };
}

/// Stretches of new lines, of each length from 8 to 32 as many, all different and none in the sample.
std::vector<std::string> rare_patterns(const Filler& fill, std::string_view sample) {
  constexpr std::size_t shortest = 8;
  constexpr std::size_t lengths = 25;
  // The sample is known by one bit for each stretch's hash. A collision only loses a candidate.
  constexpr std::size_t bits = std::size_t{1} << 27;
  const auto bit_of = [](std::string_view stretch) { return std::hash<std::string_view>()(stretch) % bits; };
  const std::string source = generate(std::ssize(sample), 4, fill);
  std::vector<std::string> patterns(usual_patterns);
  Context context({.device = Device::cpu()});
  context.cpu().parallel_for(lengths, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin; first < end; ++first) {
      const std::size_t length = shortest + first;
      std::vector<bool> seen(bits);
      for (std::size_t start = 0; start + length <= sample.size(); ++start) {
        seen[bit_of(sample.substr(start, length))] = true;
      }
      Random random(length);
      for (std::size_t index = first; index < patterns.size();) {
        const std::string stretch = source.substr(random() % (source.size() - length), length);
        if (stretch.find('\n') == std::string::npos && !seen[bit_of(stretch)]) {
          seen[bit_of(stretch)] = true;
          patterns[index] = stretch;
          index += lengths;
        }
      }
    }
  });
  return patterns;
}

void plant(ExactWorkload& work) {
  Random random(1);
  for (std::int64_t first = 0; first < text_bytes; first += bytes_per_planted) {
    const auto pattern = static_cast<std::int32_t>(random() % work.patterns.size());
    const std::string& letters = work.patterns[pattern];
    const std::size_t start = first + random() % (bytes_per_planted - letters.size());
    letters.copy(&work.text[start], letters.size());
    work.planted.push_back({.end = static_cast<std::int32_t>(start + letters.size()), .pattern = pattern});
  }
}

ExactWorkload bases_with(std::size_t patterns) {
  ExactWorkload work{.patterns = std::vector<std::string>(patterns),
                     .rule = seq::match::LetterRule::nucleotide,
                     .text = generate(text_bytes, 2, fill_with_bases)};
  Random random(2);
  for (std::string& pattern : work.patterns) {
    pattern.resize(20 + random() % 13);
    fill_with_bases(pattern, random);
  }
  plant(work);
  return work;
}

}  // namespace

void ExactWorkload::check(const std::vector<Occurrence>& found, std::int64_t bytes) const {
  const auto is_there = [this](const Occurrence& occurrence) {
    return std::string_view(text).substr(0, occurrence.end).ends_with(patterns[occurrence.pattern]);
  };
  check_answer("that each occurrence is real", std::ranges::all_of(found, is_there));
  check_answer("the occurrences' order",
               std::ranges::adjacent_find(found, std::greater_equal()) == found.end());
  const auto wanted_end = std::ranges::upper_bound(planted, bytes, {}, &Occurrence::end);
  check_answer("that all planted are found",
               std::includes(found.begin(), found.end(), planted.begin(), wanted_end));
}

const ExactWorkload& text_workload() {
  static const ExactWorkload workload = [] {
    const std::vector<std::string> words = words_of_headers();
    ExactWorkload work{.text = generate(text_bytes, 3, filler_of(words))};
    work.patterns = rare_patterns(filler_of(words), std::string_view(work.text).substr(0, 4'000'000));
    plant(work);
    return work;
  }();
  return workload;
}

const ExactWorkload& foreign_workload() {
  static const ExactWorkload workload = [] {
    ExactWorkload work{.patterns = std::vector<std::string>(usual_patterns),
                       .text = generate(text_bytes, 3, filler_of(words_of_headers()))};
    Random random(3);
    for (std::string& pattern : work.patterns) {
      pattern.resize(8 + random() % 25);
      std::ranges::generate(pattern, [&random] { return static_cast<char>('a' + random() % 26); });
    }
    plant(work);
    return work;
  }();
  return workload;
}

const ExactWorkload& bases_workload() {
  static const ExactWorkload workload = bases_with(usual_patterns);
  return workload;
}

const ExactWorkload& million_workload() {
  static const ExactWorkload workload = bases_with(1'000'000);
  return workload;
}

}  // namespace headrace::bench
