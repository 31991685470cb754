#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include "completion/candidates.hpp"
#include "frame/dispatch.hpp"

int main(int count, char** arguments) {
  namespace cli = headrace::cli;
  const std::vector<std::string_view> words(arguments + 1, arguments + count);
  // Outside the frame, since a Tab in a shell that srun started must not join an MPI job.
  if (!words.empty() && words.front() == cli::completion_request) {
    return std::fputs(cli::complete(cli::all_commands(), std::span(words).subspan(1)).c_str(), stdout) < 0
               ? 1
               : 0;
  }
  return static_cast<int>(cli::dispatch(cli::all_commands(), words));
}
