// Where the benchmarks and the tests look for data that the repository does not hold.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace headrace::bench {

struct DataFolder {
  const char* variable;  ///< It names another folder.
  const char* usual;

  std::filesystem::path path(const std::filesystem::path& checkout = {}) const {
    const char* chosen = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    return chosen != nullptr ? chosen : checkout / usual;
  }
};

constexpr DataFolder reference_data{.variable = "HEADRACE_DATA", .usual = "../shared/data"};
constexpr DataFolder genomes{.variable = "HEADRACE_GENOMES", .usual = "/usr/share/doc/ragout/examples"};
constexpr DataFolder proteins{.variable = "HEADRACE_PROTEINS",
                              .usual = "/usr/share/doc/mmseqs2/example-data"};
constexpr DataFolder meshes{.variable = "HEADRACE_MESHES",
                            .usual = "/usr/share/doc/libmetis-dev/examples/graphs"};

}  // namespace headrace::bench
