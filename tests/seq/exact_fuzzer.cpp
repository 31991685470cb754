// The first byte chooses the rule and the method. Up to a NUL come the patterns' lines, and then the text.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

#include "headrace/seq/grep.hpp"
#include "seq/letters.hpp"
#include "seq/match/engine.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace seq = headrace::seq;
  namespace match = seq::match;
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});

  const std::string_view input(reinterpret_cast<const char*>(data), std::min<std::size_t>(size, 1000));
  const std::size_t border = input.find('\0', 1);
  if (border == std::string_view::npos) {
    return 0;
  }
  std::vector<std::string> patterns;
  seq::add_grep_patterns(input.substr(1, border - 1), patterns);
  std::erase(patterns, "");
  const std::string_view text = input.substr(border + 1);
  const bool ignore_case = data[0] % 2 == 1;

  const auto engine =
      make_exact_engine(patterns, ignore_case ? match::LetterRule::ignore_case : match::LetterRule::exact,
                        static_cast<match::ExactMethod>(data[0] / 2 % 3));
  const auto scanner = engine->make_scanner(context);
  scanner->load(text);
  std::vector<match::Occurrence> found;
  scanner->scan(0, std::ssize(text), std::numeric_limits<std::int32_t>::max(), found);

  const auto canonical = [&](std::string_view bytes) {
    return ignore_case ? seq::upper_case(bytes) : std::string(bytes);
  };
  const std::string letters = canonical(text);
  std::vector<match::Occurrence> expected;
  for (std::int32_t pattern = 0; pattern < std::ssize(patterns); ++pattern) {
    const std::string wanted = canonical(patterns[pattern]);
    for (std::size_t start = letters.find(wanted); start != std::string::npos;
         start = letters.find(wanted, start + 1)) {
      expected.push_back({.end = static_cast<std::int32_t>(start + wanted.size()), .pattern = pattern});
    }
  }
  std::ranges::sort(expected);
  if (found != expected) {
    std::abort();
  }
  return 0;
}
