// NVRTC and the driver are loaded on first use, and their few constants are spelt out here.
#include <array>
#include <map>
#include <memory>
#include <string>

#include "flow/stencil/compiler.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/kept.hpp"
#include "headrace/kernel/library.hpp"
#include "headrace/kernel/stencil_march.cuh"

namespace headrace::flow {
namespace {

std::string nvrtc_file() {
  return "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
}

const kernel::Library& nvrtc() {
  static const kernel::Library library = kernel::Library::of_cuda(nvrtc_file());
  return library;
}

const kernel::Library& driver() {
  static const kernel::Library library({"libcuda.so.1"});
  return library;
}

template <class... Arguments>
void call(const kernel::Library& library, const std::string& function, Arguments... arguments) {
  if (const int status = library.call<int>(function, arguments...); status != 0) {
    throw ResourceError(function + " failed with the status " + std::to_string(status));
  }
}

/// A program's log or its code.
std::string product_of(void* program, const std::string& function) {
  std::size_t size = 0;
  call(nvrtc(), function + "Size", program, &size);
  std::string bytes(size, '\0');
  call(nvrtc(), function, program, bytes.data());
  return bytes;
}

struct Loaded {
  std::shared_ptr<void> module;
  void* function = nullptr;
};

/// The kernels of the latest rules stay with the executor, so a loop of calls compiles once.
void* function_for(GpuExecutor& gpu, const std::string& source, int shared_bytes) {
  constexpr std::size_t most_kept = 64;
  constexpr int most_dynamic_shared_memory = 8;
  using Kept = std::map<std::string, Loaded>;
  std::shared_ptr<void>& place = kernel::kept(gpu, "stencils");
  place = place != nullptr ? place : std::make_shared<Kept>();
  Kept& kept = *static_cast<Kept*>(place.get());
  if (const auto found = kept.find(source); found != kept.end()) {
    return found->second.function;
  }
  if (kept.size() == most_kept) {
    gpu.synchronize();
    kept.clear();
  }
  void* module = nullptr;
  call(driver(), "cuModuleLoadData", &module, compile(source, gpu.compute_capability()).c_str());
  Loaded loaded{{module, [](void* done) { driver().call<int>("cuModuleUnload", done); }}};
  call(driver(), "cuModuleGetFunction", &loaded.function, module, "stencil");
  call(driver(), "cuFuncSetAttribute", loaded.function, most_dynamic_shared_memory, shared_bytes);
  return (kept[source] = loaded).function;
}

}  // namespace

bool can_compile() {
  return nvrtc().is_loaded();
}

std::string compile(const std::string& source, int capability) {
  if (!can_compile()) {
    throw ResourceError("an expression on a GPU needs " + nvrtc_file() +
                        ", which cannot be loaded; install CUDA's NVRTC and name its folder in "
                        "LD_LIBRARY_PATH, or use the CPU");
  }
  void* program = nullptr;
  call(nvrtc(), "nvrtcCreateProgram", &program, source.c_str(), "stencil.cu", 0, nullptr, nullptr);
  const std::shared_ptr<void> owner(program,
                                    [](void* done) { nvrtc().call<int>("nvrtcDestroyProgram", &done); });
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(capability);
  // Without fused products the result has the bytes of the CPU's.
  const std::array flags{architecture.c_str(), "--std=c++17", "--fmad=false"};
  if (nvrtc().call<int>("nvrtcCompileProgram", program, static_cast<int>(flags.size()), flags.data()) != 0) {
    throw ResourceError("NVRTC could not compile the expression: " +
                        product_of(program, "nvrtcGetProgramLog"));
  }
  return product_of(program, "nvrtcGetCUBIN");
}

template <class T>
std::function<void(GpuExecutor&, const StencilPass<T>&)> compiled(const Expression& expression) {
  const auto [columns, rows, planes] = expression.radius;
  return [source = source_of(expression, std::is_same_v<T, double>),
          shape = march_shape(sizeof(T), static_cast<int>(expression.results.size()), columns, rows, planes)](
             GpuExecutor& gpu, StencilPass<T> pass) {
    void* const stream = gpu.activate();
    void* const function = function_for(gpu, source, shape.shared_bytes());
    MarchTiles tiles = march_tiles(shape, pass, gpu.multiprocessors());
    std::array<void*, 2> arguments{&pass, &tiles};
    if (const auto blocks = narrow<unsigned>(march_blocks(shape, pass, tiles)); blocks > 0) {
      call(driver(), "cuLaunchKernel", function, blocks, 1U, 1U, 32U * shape.warps(), 1U, 1U,
           static_cast<unsigned>(shape.shared_bytes()), stream, arguments.data(), nullptr);
    }
  };
}

template std::function<void(GpuExecutor&, const StencilPass<float>&)> compiled(const Expression&);
template std::function<void(GpuExecutor&, const StencilPass<double>&)> compiled(const Expression&);

}  // namespace headrace::flow
