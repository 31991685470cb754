#include "headrace/seq/grep.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "headrace/kernel/scheduler.hpp"
#include "seq/grep/batch_reader.hpp"
#include "seq/grep/chunk_search.hpp"
#include "seq/grep/matcher.hpp"
#include "seq/grep/reporter.hpp"

namespace headrace::seq {
namespace {

using namespace grepping;

void validate(const std::vector<std::string>& patterns, const GrepOptions& options) {
  if (options.errors < 0) {
    throw InputError("the number of errors is negative");
  }
  if (options.errors > 0 && options.report == GrepReport::matches) {
    throw InputError("a match with errors has no one start and end, so it cannot be printed by itself");
  }
  if (options.errors > 0 && options.algorithm != GrepAlgorithm::automatic) {
    throw InputError("the algorithm can only be chosen for a search without errors");
  }
  if (std::ranges::any_of(patterns,
                          [](const auto& pattern) { return pattern.find('\n') != std::string::npos; })) {
    throw InputError("a pattern holds a line's end");
  }
}

bool rule_out_every_line(const std::vector<std::string>& patterns, const GrepOptions& options) {
  if (patterns.empty()) {
    return !options.invert;
  }
  return options.invert && options.extent == GrepExtent::any &&
         std::ranges::all_of(patterns, &std::string::empty);
}

/// Nothing if a file's size is unknown. That of a compressed one is an underestimate.
std::optional<double> total_bytes(std::span<const std::filesystem::path> files) {
  constexpr std::size_t sample_size = 64;
  const std::size_t step = 1 + files.size() / sample_size;
  double total = 0;
  for (std::size_t index = 0; index < files.size(); index += step) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(files[index], error);
    if (error || files[index] == "-") {
      return std::nullopt;
    }
    total += static_cast<double>(size * std::min(step, files.size() - index));
  }
  return total;
}

kernel::Pace pace_of(Context& context, const Matcher& matcher, std::span<const std::filesystem::path> files) {
  constexpr Cost without_engine{.cpu_thread_seconds = 1e-10, .gpu_seconds = 1e-10};
  constexpr int workers_per_gpu = 4;  // Staging the text and formatting take longer than the kernels.
  return {.phase = "searching",
          .per_unit = matcher.engine() != nullptr ? matcher.engine()->cost_per_byte() : without_engine,
          .total_work = total_bytes(files),
          .least_gpu_work = 1 << 20,
          .workers_per_gpu = workers_per_gpu,
          // A fast search takes a batch as one chunk, so each worker needs its own.
          .batches_ahead = std::clamp(context.cpu().threads(), 2, 32) + 2};
}

std::int64_t batch_bytes(const Context& context, const kernel::Pace& pace) {
  constexpr std::int64_t least = std::int64_t{1} << 12;
  constexpr std::int64_t usual = std::int64_t{1} << 22;
  const std::int64_t limit = context.options().max_memory;
  return limit > 0 ? std::clamp(limit / 4 / pace.batches_ahead, least, usual) : usual;
}

}  // namespace

GrepResult grep(Context& context, std::vector<std::string> patterns,
                std::span<const std::filesystem::path> files, const GrepOptions& options,
                const GrepCallbacks& callbacks) {
  validate(patterns, options);
  if (rule_out_every_line(patterns, options)) {
    return {};
  }
  const Matcher matcher(std::move(patterns), options);
  const kernel::Pace pace = pace_of(context, matcher, files);
  const std::int64_t bytes = batch_bytes(context, pace);
  BatchReader reader(context, files, bytes, options.line_numbers);
  Reporter reporter(options, files, callbacks, reader);

  const kernel::Stream<TextBatch, Findings> stream{
      .read = [&] { return reader.next(); },
      .make_worker =
          [&](Context& worker) {
            auto search = std::make_shared<ChunkSearch>(matcher, options, files, bytes, worker);
            return [search](const TextBatch& batch, kernel::Chunk& chunk) {
              return search->search(batch, chunk);
            };
          },
      .write = [&](const TextBatch& batch, kernel::Chunk chunk,
                   const Findings& findings) { return reporter.add(batch, chunk, findings); },
      .stop_reading = [&] { reader.stop(); }};
  const StreamReport report = kernel::run(context, pace, stream);

  GrepResult result = reporter.result();
  result.stream = report;
  return result;
}

void add_grep_patterns(std::string_view lines, std::vector<std::string>& patterns) {
  while (!lines.empty()) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    patterns.emplace_back(lines.substr(0, end));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
}

}  // namespace headrace::seq
