#include "core/ranks/launch.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "headrace/core/error.hpp"
#include "headrace/core/mpi.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

constexpr const char* plugin_variable = "HEADRACE_MPI_PLUGIN";

struct Launcher {
  const char* sign;
  const char* rank;
  const char* size;
};

// Open MPI; MPICH, its kin and `srun --mpi=pmi2`; and `srun --mpi=pmix`. Slurm's own variables are no sign,
// since it also sets them for tasks that have nothing to do with each other.
constexpr std::array<Launcher, 3> launchers{
    {{.sign = "OMPI_COMM_WORLD_RANK", .rank = "OMPI_COMM_WORLD_RANK", .size = "OMPI_COMM_WORLD_SIZE"},
     {.sign = "PMI_RANK", .rank = "PMI_RANK", .size = "PMI_SIZE"},
     {.sign = "PMIX_RANK", .rank = "SLURM_PROCID", .size = "SLURM_STEP_NUM_TASKS"}}};

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): MPI has yet to set any
  return value == nullptr ? "" : value;
}

std::optional<int> number_in(const char* name) {
  const std::string_view text = variable(name);
  int number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

fs::path plugin_path() {
  if (const std::string_view named = variable(plugin_variable); !named.empty()) {
    return named;
  }
  constexpr std::string_view name = "libheadrace-mpi.so";
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path usual = folder.parent_path() / "lib";
  // The last two serve another project's program, built against an installed headrace.
  for (const fs::path& place : {folder, usual, fs::path("/usr/local/lib"), fs::path("/usr/lib")}) {
    if (std::error_code ignored; fs::exists(place / name, ignored)) {
      return place / name;
    }
  }
  return usual / name;
}

}  // namespace

std::optional<MpiLaunch> find_mpi_launch() {
  for (const Launcher& launcher : launchers) {
    if (!variable(launcher.sign).empty()) {
      const MpiLaunch launch{.rank = number_in(launcher.rank).value_or(0),
                             .size = number_in(launcher.size).value_or(1)};
      return launch.size > 1 && variable(plugin_variable) != "none" ? std::optional(launch) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> find_mpi_plugin() {
  const fs::path path = plugin_path();
  std::error_code ignored;
  return variable(plugin_variable) != "none" && fs::exists(path, ignored) ? std::optional(path)
                                                                          : std::nullopt;
}

const HeadraceMpi& load_mpi_plugin() {
  // Open MPI loads parts of itself, which must see its symbols.
  void* const library = dlopen(plugin_path().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "headrace_mpi_1");
  if (entry == nullptr) {
    throw ResourceError(
        fmt::format("several ranks need the MPI plug-in, which cannot be loaded: {}; install the MPI that it "
                    "was built for, or build headrace with this system's MPI, or name a plug-in in {}",
                    dlerror(), plugin_variable));  // NOLINT(concurrency-mt-unsafe): it is the thread's own
  }
  return *reinterpret_cast<decltype(&headrace_mpi_1)>(entry)();
}

int rank_timeout_seconds() {
  constexpr const char* name = "HEADRACE_RANK_TIMEOUT";
  constexpr int usual_seconds = 30;
  const int seconds = variable(name).empty() ? usual_seconds : number_in(name).value_or(0);
  if (seconds < 1) {
    throw InputError(fmt::format("{} must be a whole number of seconds, not '{}'", name, variable(name)));
  }
  return seconds;
}

}  // namespace headrace
