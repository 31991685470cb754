#include "headrace/seq/grep.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <vector>

#include "seq/letters.hpp"
#include "seq/random_text.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::seq {
namespace {

using Strings = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

#ifdef NDEBUG
constexpr int rounds = 100;
#else
constexpr int rounds = 20;
#endif

int edit_distance(std::string_view one, std::string_view other) {
  std::vector<int> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    int diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const int paired = diagonal + (letter == other[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({paired, diagonal + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

/// Tries every stretch of every line against every pattern.
struct Reference {
  Strings patterns;
  GrepOptions options;

  bool is_match(std::string_view line, std::size_t start, std::size_t length, bool is_sequel) const {
    const auto in_word = [&](std::size_t place) {
      return place < line.size() &&
             (std::isalnum(static_cast<unsigned char>(line[place])) != 0 || line[place] == '_');
    };
    if ((options.extent == GrepExtent::line && length != line.size()) ||
        (options.extent == GrepExtent::word &&
         ((in_word(start - 1) && !is_sequel) || in_word(start + length)))) {
      return false;
    }
    const std::string_view stretch = line.substr(start, length);
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return std::abs(std::ssize(pattern) - std::ssize(stretch)) <= options.errors &&
             (options.ignore_case ? edit_distance(upper_case(pattern), upper_case(stretch))
                                  : edit_distance(pattern, stretch)) <= options.errors;
    });
  }

  /// The starts and lengths of the leftmost and longest matches.
  std::vector<std::pair<std::size_t, std::size_t>> matches(std::string_view line) const {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (std::size_t start = 0; start <= line.size(); ++start) {
      for (std::size_t length = line.size() - start + 1; length-- > 0;) {
        const bool is_sequel = !found.empty() && found.back().first + found.back().second == start;
        if (is_match(line, start, length, is_sequel)) {
          found.emplace_back(start, length);
          start += std::max<std::size_t>(length, 1) - 1;
          break;
        }
      }
    }
    return found;
  }

  std::string output(const std::string& name, std::string_view text) const {
    const std::string label = options.file_names ? name + ':' : "";
    std::string printed;
    int count = 0;
    for (std::size_t offset = 0, number = 1; offset < text.size(); ++number) {
      const std::string_view line = text.substr(offset, text.find('\n', offset) - offset);
      const auto print = [&](std::size_t start, std::size_t length) {
        printed += fmt::format("{}{}{}{}\n", label, options.line_numbers ? fmt::format("{}:", number) : "",
                               options.byte_offsets ? fmt::format("{}:", offset + start) : "",
                               line.substr(start, length));
      };
      const auto found = matches(line);
      if (found.empty() == options.invert) {
        ++count;
        if (options.report == GrepReport::lines) {
          print(0, line.size());
        }
        for (const auto& [start, length] : found) {
          if (options.report == GrepReport::matches && length > 0) {
            print(start, length);
          }
        }
      }
      offset += line.size() + 1;
    }
    if (options.report == GrepReport::counts) {
      return fmt::format("{}{}\n", label, count);
    }
    return options.report == GrepReport::names && count > 0 ? name + '\n' : printed;
  }
};

class GrepTest : public test::BackendTest, protected RandomText {
 protected:
  GrepTest() : RandomText(2) {}

  GrepOptions random_options() {
    GrepOptions options{.ignore_case = below(2) == 0,
                        .extent = static_cast<GrepExtent>(below(3)),
                        .invert = below(4) == 0,
                        .report = static_cast<GrepReport>(below(7) % 4),
                        .file_names = below(2) == 0,
                        .line_numbers = below(2) == 0,
                        .byte_offsets = below(2) == 0};
    if (options.report != GrepReport::matches && below(2) == 0) {
      options.errors = 1 + static_cast<int>(below(2));
    } else {
      options.algorithm = static_cast<GrepAlgorithm>(below(3));
    }
    return options;
  }

  static std::string printed(Context& context, const Strings& patterns, const Paths& files,
                             const GrepOptions& options) {
    std::string output;
    grep(context, patterns, files, options, {.print = [&](std::string_view text) { output += text; }});
    return output;
  }

  test::TemporaryDirectory folder;
};
HEADRACE_TEST_ON_ALL_BACKENDS(GrepTest);

TEST_P(GrepTest, AgreesWithTheReference) {
  using namespace std::string_view_literals;
  // On the CPU a limit makes the batches small.
  ContextOptions limited = context_options();
  limited.max_memory = on_gpu() ? 0 : 1 << 17;
  Context small_batches(limited);
  for (int round = 0; round < (emulated() ? 12 : rounds); ++round) {
    Reference reference{.patterns = Strings(1 + below(4)), .options = random_options()};
    std::ranges::generate(reference.patterns,
                          [&] { return letters("aabB _", below(5) + reference.options.errors); });
    reference.patterns.emplace_back("ab ba");
    Paths files;
    std::string expected;
    for (std::size_t file = below(4); file < 4; ++file) {
      const std::string text = letters("aaaAbbbB  _\0\n\n"sv, below(std::size_t{4} << below(14)));
      files.push_back(folder.write(std::to_string(file), text));
      expected += reference.output(files.back(), text);
    }
    ASSERT_TRUE(printed(small_batches, reference.patterns, files, reference.options) == expected)
        << "round " << round;
  }
}

TEST_P(GrepTest, PrintsAFloodInFull) {
  const int lines = emulated() ? 1500 : 200 * rounds;
  std::string text;
  std::string expected;
  for (int line = 0; line < lines; ++line) {
    for (int match = 0; match < 10; ++match) {
      expected += fmt::format("{}:{}:aaa\n", line + 1, text.size() + 3 * match);
    }
    text += std::string(30, 'a') + '\n';
  }
  EXPECT_TRUE(printed(context(), {"a", "aaa", "aa", "a"}, {folder.write("flood", text)},
                      {.report = GrepReport::matches, .line_numbers = true, .byte_offsets = true}) ==
              expected);
}

TEST_P(GrepTest, SearchesALineThatIsLongerThanABatch) {
  // The scanner takes 8 MiB at a time, and the second needle lies across that border.
  const std::size_t second = (emulated() ? 1 << 18 : 1 << 23) - 2;
  std::string text = "needle" + std::string(second + 1000, '.') + "\nneedle";
  text.replace(second, 6, "needle");
  EXPECT_EQ(printed(context(), {"needle"}, {folder.write("long", text)},
                    {.report = GrepReport::matches, .line_numbers = true, .byte_offsets = true}),
            fmt::format("1:0:needle\n1:{}:needle\n2:{}:needle\n", second, text.size() - 6));
}

TEST_P(GrepTest, GoesOnPastABadFileOnlyIfAsked) {
  const Paths files{folder / "missing", folder.write("good", "a\nb\na\n")};
  EXPECT_THROW(grep(context(), {"a"}, files, {}, {}), InputError);
  std::string complaints;
  const GrepResult result = grep(context(), {"a"}, files, {},
                                 {.complain = [&](std::string_view message) { complaints += message; }});
  EXPECT_THAT(complaints, testing::HasSubstr("missing"));
  EXPECT_EQ(result.selected_lines, 2);
  EXPECT_EQ(result.selected_files, 1);
  EXPECT_EQ(result.failed_files, 1);
}

TEST_P(GrepTest, RefusesWhatHasNoMeaning) {
  EXPECT_THROW(grep(context(), {"a\nb"}, {}, {}, {}), InputError);
  EXPECT_THROW(grep(context(), {"abc"}, {}, {.errors = -1}, {}), InputError);
  EXPECT_THROW(grep(context(), {"abc"}, {}, {.errors = 1, .report = GrepReport::matches}, {}), InputError);
}

TEST_P(GrepTest, GivesThePublishedCounts) {
  const Paths headers{test::data_path("seq/headers.txt.gz")};
  HEADRACE_NEED_DATA(headers.front());
  const auto count = [&](const Strings& patterns, const GrepOptions& options) {
    return grep(context(), patterns, headers, options, {}).selected_lines;
  };
  Strings words;
  add_grep_patterns(test::read_file(test::data_path("seq/words.txt")), words);
  EXPECT_EQ(count(words, {}), 3856);
  EXPECT_EQ(count({"dehydrogenase"}, {.errors = 2}), 47);
  if (emulated()) {
    return;
  }
  EXPECT_EQ(count(words, {.algorithm = GrepAlgorithm::wu_manber}), 3856);
  EXPECT_EQ(count(words, {.ignore_case = true}), 4000);
  EXPECT_EQ(count(words, {.extent = GrepExtent::word}), 2329);
  EXPECT_EQ(count(words, {.invert = true}), 144);
  EXPECT_EQ(std::ranges::count(printed(context(), words, headers, {.report = GrepReport::matches}), '\n'),
            11818);
  EXPECT_EQ(count({"Staphylococus"}, {.errors = 1}), 37);
  EXPECT_EQ(count({"ribosome protein"}, {.errors = 3}), 157);
}

}  // namespace
}  // namespace headrace::seq
