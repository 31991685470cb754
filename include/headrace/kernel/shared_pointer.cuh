// Loads from shared memory that stay where they are written. Like all of headrace/kernel, this is not a
// stable interface.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace headrace::kernel {

/// For a loop that loads its next round's inputs: the compiler moves plain loads back to where they are used,
/// and the warp then waits for them. `T` is uint2 or uint4.
template <class T>
class SharedPointer {
 public:
  __device__ explicit SharedPointer(const T* pointer) {
#ifdef __CUDA_ARCH__
    address_ = static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
    // Else the compiler works the address out again at every use.
    asm volatile("" : "+r"(address_));
#else
    address_ = reinterpret_cast<const char*>(pointer);
#endif
  }

  __device__ void advance(int elements) { address_ += elements * int{sizeof(T)}; }

  __device__ SharedPointer plus_bytes(unsigned bytes) const {
    SharedPointer moved = *this;
    moved.address_ += bytes;
    return moved;
  }

  __device__ __forceinline__ T load(int index) const {
    const auto address = address_ + index * int{sizeof(T)};
#ifdef __CUDA_ARCH__
    T value;
    if constexpr (sizeof(T) == sizeof(uint2)) {
      asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(value.x), "=r"(value.y) : "r"(address));
    } else {
      asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                   : "r"(address));
    }
    return value;
#else
    return *reinterpret_cast<const T*>(address);
#endif
  }

 private:
#ifdef __CUDA_ARCH__
  std::uint32_t address_;
#else
  const char* address_;
#endif
};

}  // namespace headrace::kernel
