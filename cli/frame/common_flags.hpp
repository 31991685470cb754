#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "frame/usage.hpp"
#include "headrace/core/device.hpp"

namespace headrace::cli {

struct CommonOptions {
  Device device{};
  bool gpu_in_turn = false;  ///< The device is `gpu`, and not `gpu:N`.
  int threads = 0;
  std::int64_t max_memory = 0;
  std::optional<std::filesystem::path> output{};
  bool json = false;
  bool quiet = false;
};

/// Of `--output`, in lower case and from under a compressor's: `.vcf` for `calls.VCF.gz`.
std::string output_extension(const CommonOptions& common);

/// The flags that every command takes, but for those that it has under the same names.
void add_common_flags(Usage& usage, CommonOptions& options);

Flag threads_flag(int& threads);

}  // namespace headrace::cli
