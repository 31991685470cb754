#include <string_view>
#include <vector>

#include "frame/dispatch.hpp"

int main(int count, char** arguments) {
  const std::vector<std::string_view> words(arguments + 1, arguments + count);
  return static_cast<int>(headrace::cli::dispatch(headrace::cli::all_commands(), words));
}
