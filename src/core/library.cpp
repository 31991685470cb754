#include "headrace/kernel/library.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "headrace/core/error.hpp"

namespace headrace::kernel {

Library::Library(const std::vector<std::string>& files) {
  for (auto file = files.begin(); file != files.end() && handle_ == nullptr; ++file) {
    handle_ = dlopen(file->c_str(), RTLD_LAZY | RTLD_LOCAL);
    file_ = *file;
  }
}

Library Library::of_cuda(const std::string& file) {
  const char* const home = std::getenv("CUDA_HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return Library({file, std::string(home != nullptr ? home : "/usr/local/cuda") + "/lib64/" + file});
}

bool Library::has(const std::string& name) const {
  return handle_ != nullptr && dlsym(handle_, name.c_str()) != nullptr;
}

void* Library::find(const std::string& name) const {
  if (!has(name)) {
    throw ResourceError(file_ + " has no function " + name);
  }
  return dlsym(handle_, name.c_str());
}

}  // namespace headrace::kernel
