#include "frame/lines.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"
#include "headrace/io/pieces.hpp"

namespace headrace::cli {

void write_lines(Invocation& invocation, io::Output* output, std::int64_t count,
                 const std::function<void(std::string&, std::int64_t)>& add) {
  constexpr std::int64_t piece_lines = 4096;
  const auto lines_of = [&](std::int64_t piece) {
    std::string text;
    for (std::int64_t line = piece * piece_lines; line < std::min(count, (piece + 1) * piece_lines); ++line) {
      add(text, line);
    }
    return text;
  };
  if (output != nullptr && count <= piece_lines) {
    output->write(lines_of(0));
  } else if (output != nullptr) {
    io::for_pieces_in_order(invocation.cpu(), ceil_div(count, piece_lines), lines_of,
                            [&](const std::string& text) { output->write(text); });
  }
}

}  // namespace headrace::cli
