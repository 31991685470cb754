// Prints the numbered lines that hold a string with at most one error, through the C++ API.
#include <headrace/core/context.hpp>
#include <headrace/seq/grep.hpp>

#include <filesystem>
#include <iostream>
#include <vector>

int main(int count, char** arguments) {
  namespace seq = headrace::seq;

  const std::vector<std::filesystem::path> files(arguments + 1, arguments + count);
  headrace::Context context;
  const seq::GrepResult result =
      seq::grep(context, {"CAGGTCTTTCACCCTA"}, files, {.errors = 1, .line_numbers = true},
                {.print = [](std::string_view lines) { std::cout << lines; }});
  std::cout << "selected lines: " << result.selected_lines << '\n';
}
