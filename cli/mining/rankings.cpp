#include "mining/rankings.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "frame/lines.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/npy.hpp"

namespace headrace::cli {

void write_text(Invocation& invocation, io::Output* output, std::int64_t count,
                const std::function<void(std::string&, std::int64_t)>& add) {
  if (output != nullptr && io::extension_of(output->name()) == ".npy") {
    throw InputError(fmt::format("this result is text, and {} is named as an array", output->name()));
  }
  write_lines(invocation, output, count, add);
}

void write_npy(io::Output& output, io::NumberType type, std::vector<std::int64_t> shape,
               std::span<const std::byte> bytes) {
  output.write(io::format_npy_header({type, std::endian::native, false, std::move(shape)}));
  output.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void write_ranking(Invocation& invocation, io::Output* output, const mining::Ranking& ranking,
                   const mining::Table& base, const mining::Table* queries) {
  const std::string extension = output != nullptr ? io::extension_of(output->name()) : "";
  const std::int64_t count = ranking.count;
  std::vector<std::int64_t> rows(ranking.rows.size());
  std::ranges::transform(ranking.rows, rows.begin(), [&](std::int64_t row) { return base.number_of(row); });
  if (extension == ".npy") {
    write_npy(*output, io::NumberType::int64, {std::ssize(rows) / count, count},
              std::as_bytes(std::span(rows)));
  } else if (extension == ".ivecs") {
    std::vector<std::int32_t> vector(count + 1, static_cast<std::int32_t>(count));
    for (auto first = rows.begin(); first != rows.end(); first += count) {
      std::copy_n(first, count, vector.begin() + 1);
      output->write({reinterpret_cast<const char*>(vector.data()), 4 * vector.size()});
    }
  } else {
    write_text(invocation, output, std::ssize(rows), [&](std::string& text, std::int64_t line) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\t{}\t{}\t{}\n"),
                     queries != nullptr ? queries->number_of(line / count) : line / count, line % count + 1,
                     rows[line], ranking.values[line]);
    });
  }
}

}  // namespace headrace::cli
