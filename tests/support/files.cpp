#include "support/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "harness/data_folders.hpp"

namespace headrace::test {

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(HEADRACE_SOURCE_DIR) / relative;
}

std::filesystem::path data_path(std::string_view relative) {
  return bench::reference_data.path(HEADRACE_SOURCE_DIR) / relative;
}

std::filesystem::path genome_path(std::string_view species, std::string_view strain) {
  return bench::genomes.path() / species / "references" / (std::string(strain) + ".fasta.gz");
}

bool environment_flag(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && std::string_view(value) == "1";
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + path.string());
  }
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "headrace-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryDirectory::write(std::string_view name, std::string_view content) const {
  std::filesystem::path path = path_ / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
  return path;
}

}  // namespace headrace::test
