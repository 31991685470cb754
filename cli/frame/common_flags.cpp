#include "frame/common_flags.hpp"

#include <utility>

#include "frame/values.hpp"
#include "headrace/io/file_names.hpp"

namespace headrace::cli {

std::string output_extension(const CommonOptions& common) {
  return io::extension_of(common.output.value_or(""));
}

Flag threads_flag(int& threads) {
  constexpr int most_threads = 4096;
  return {.name = "--threads",
          .value = "N",
          .help = "Threads on the CPU",
          .by_default = "all that affinity and cgroups allow",
          .set = store(threads, [](std::string_view text) { return parse_count(text, most_threads); })};
}

void add_common_flags(Usage& usage, CommonOptions& options) {
  FlagGroup common{
      .title = "Common flags",
      .flags = {
          {.name = "--output",
           .letter = 'o',
           .value = "FILE",
           .help = "Where the result goes. A name ending in .gz, .bgz, .zst, .bz2 or .xz is compressed",
           .by_default = "standard output",
           .set = store(options.output)},
          {.name = "--json",
           .help = "Print the result's figures and timings as one JSON object. The result itself then goes "
                   "only to --output",
           .set = enable(options.json)},
          {.name = "--device",
           .value = "DEVICE",
           .help = "auto, cpu, gpu, gpu:N or gpu+cpu. auto keeps small jobs on the CPU; gpu never falls back "
                   "to it; gpu+cpu uses all GPUs and the CPU for a job that can be shared",
           .by_default = "auto",
           .set = {[&options](std::string_view text) {
                     options.device = Device::parse(text);
                     options.gpu_in_turn = text == "gpu";
                   },
                   {"auto", "cpu", "gpu", "gpu+cpu"}}},
          threads_flag(options.threads),
          {.name = "--max-memory",
           .value = "SIZE",
           .help = "The most working memory to use on a device, such as 512M or 8G",
           .by_default = "all that it has",
           .set = store(options.max_memory, parse_size)},
          {.name = "--quiet", .help = "Print no warnings and no progress", .set = enable(options.quiet)},
      }};
  std::erase_if(common.flags, [&](const Flag& flag) { return usage.find(flag.name) != nullptr; });
  usage.groups.push_back(std::move(common));
}

}  // namespace headrace::cli
