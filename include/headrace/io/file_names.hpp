#pragma once

#include <filesystem>
#include <string>

#include "headrace/io/text.hpp"

namespace headrace::io {

/// `dem.asc` for `dem.asc.gz`.
inline std::filesystem::path without_compression(std::filesystem::path path) {
  const std::string last = lower_case(path.extension().string());
  if (last == ".gz" || last == ".bgz" || last == ".zst" || last == ".bz2" || last == ".xz") {
    path.replace_extension();
  }
  return path;
}

/// In lower case, and from under a compressor's: `.vcf` for `calls.VCF.gz`.
inline std::string extension_of(const std::filesystem::path& path) {
  return lower_case(without_compression(path).extension().string());
}

}  // namespace headrace::io
