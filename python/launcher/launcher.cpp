// The wheel's `headrace` command, which becomes the real program.
//
// That must lie within the Python package, to find the libraries that the wheel carries. The usual script
// would reach it too, but only after starting Python, which takes longer than most small jobs. This file uses
// the C library alone, so that there is nothing else to load.
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#ifndef HEADRACE_PYTHON_FOLDER
#define HEADRACE_PYTHON_FOLDER "python3"
#endif

namespace {

/// Where installers put packages, seen from where they put commands.
constexpr std::array package_folders{
    "../lib/" HEADRACE_PYTHON_FOLDER "/site-packages",    // A virtual environment, Conda, pipx, --user.
    "../lib64/" HEADRACE_PYTHON_FOLDER "/site-packages",  // Fedora and its kin.
    "../lib/" HEADRACE_PYTHON_FOLDER "/dist-packages",    // Debian's own Python.
    "../lib/python3/dist-packages",
    "..",  // --target.
};

constexpr int resource_failure = 3;

}  // namespace

int main(int /*count*/, char** arguments) {
  std::array<char, PATH_MAX> own_folder{};
  if (readlink("/proc/self/exe", own_folder.data(), own_folder.size() - 1) <= 0) {
    std::perror("headrace: cannot read /proc/self/exe");
    return resource_failure;
  }
  *std::strrchr(own_folder.data(), '/') = '\0';

  std::array<char, std::size_t{2} * PATH_MAX> program{};
  for (const char* const folder : package_folders) {
    std::snprintf(program.data(), program.size(), "%s/%s/headrace/_program/bin/headrace", own_folder.data(),
                  folder);
    execv(program.data(), arguments);
    if (errno != ENOENT && errno != ENOTDIR) {
      std::fprintf(stderr, "headrace: cannot start %s: %s\n", program.data(), std::strerror(errno));
      return resource_failure;
    }
  }
  std::fprintf(stderr,
               "headrace: the Python package is in no usual place beside %s; run 'python -m headrace'\n",
               own_folder.data());
  return resource_failure;
}
