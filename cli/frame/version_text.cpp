#include "frame/version_text.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/features.hpp"
#include "headrace/io/compression.hpp"

namespace headrace::cli {
namespace {

template <class Item>
std::string listed(const std::vector<Item>& items, std::string_view prefix = "") {
  return items.empty() ? "none" : fmt::format("{}{}", prefix, fmt::join(items, fmt::format(", {}", prefix)));
}

std::string line(std::string_view label, std::string_view value) {
  return fmt::format("{:<16}{}\n", fmt::format("{}:", label), value);
}

std::vector<std::int64_t> widened(const std::vector<int>& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

std::string version_text() {
  const Features built = features();
  std::vector<std::string> libraries;
  for (const io::CompressionLibrary& library : io::compression_libraries()) {
    libraries.push_back(fmt::format("{} {}", library.name, library.version));
  }
  return fmt::format("headrace {}\n", built.version) + line("Modules", listed(built.modules)) +
         line("CUDA", built.cuda_version.value_or("none")) +
         line("GPU code", listed(built.code_architectures, "sm_")) +
         line("GPU PTX", listed(built.ptx_architectures, "compute_")) +
         line("CPU vectors", fmt::format("{} (here {})", listed(built.vector_targets), built.vector_target)) +
         line("MPI plug-in", built.mpi_plugin.value_or("none").string()) +
         line("Compression", listed(libraries));
}

Figures version_figures() {
  const Features built = features();
  Figures libraries;
  for (const io::CompressionLibrary& library : io::compression_libraries()) {
    libraries.add(library.name, library.version);
  }
  Figures figures;
  figures.add("version", built.version);
  figures.add("modules", built.modules);
  figures.add("cuda_version", built.cuda_version);
  figures.add("code_architectures", widened(built.code_architectures));
  figures.add("ptx_architectures", widened(built.ptx_architectures));
  figures.add("vector_targets", built.vector_targets);
  figures.add("vector_target", built.vector_target);
  figures.add("mpi_plugin", std::optional<std::string>(built.mpi_plugin));
  figures.add("compression", libraries);
  return figures;
}

}  // namespace headrace::cli
