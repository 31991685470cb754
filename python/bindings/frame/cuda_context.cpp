#include "frame/cuda_context.hpp"

#include <dlfcn.h>

#include <atomic>

namespace headrace::python {
namespace {

constinit std::atomic<int (*)(void**)> get_current = nullptr;
constinit std::atomic<int (*)(void*)> set_current = nullptr;

bool driver_is_loaded() {
  if (get_current == nullptr) {
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
      set_current = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
      get_current = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
    }
  }
  return get_current != nullptr;
}

/// Null if the thread has none, or CUDA has not started.
void* current_context() {
  void* context = nullptr;
  return driver_is_loaded() && get_current.load()(&context) == 0 ? context : nullptr;
}

}  // namespace

KeptCudaContext::KeptCudaContext() : context_(current_context()) {}

KeptCudaContext::~KeptCudaContext() {
  if (current_context() != context_) {
    set_current.load()(context_);
  }
}

}  // namespace headrace::python
