#pragma once

namespace headrace::python {

/// Puts back the thread's current CUDA context, from which PyTorch and CuPy take their current device. It
/// neither loads the driver nor starts a GPU, as `cudaGetDevice` and `cudaSetDevice` would.
class KeptCudaContext {
 public:
  KeptCudaContext();
  KeptCudaContext(const KeptCudaContext&) = delete;
  KeptCudaContext& operator=(const KeptCudaContext&) = delete;
  ~KeptCudaContext();

 private:
  void* context_;
};

}  // namespace headrace::python
