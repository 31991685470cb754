// Each line is a word of a command line.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "frame/common_flags.hpp"
#include "frame/parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace cli = headrace::cli;

  std::vector<std::string_view> words;
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    words.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(words.back().size() + 1, rest.size()));
  }
  cli::CommonOptions options;
  std::vector<std::string> values;
  bool toggle = false;
  const cli::FlagGroup own{
      .title = "Own",
      .flags = {
          {.name = "--count", .letter = 'c', .set = cli::enable(toggle)},
          {.name = "--each", .letter = 'e', .value = "X", .repeats = true, .set = cli::append(values)}}};
  cli::Usage usage{
      .arguments = {{.name = "FILE", .set = cli::append(values), .arity = cli::Arity::one_or_more}},
      .groups = {own}};
  cli::add_common_flags(usage, options);
  if (!words.empty() && !words.back().ends_with(cli::place_last_word(usage, words).value)) {
    std::abort();
  }
  try {
    cli::parse(usage, words);
  } catch (const cli::UsageError&) {
    return 0;
  }
  return 0;
}
