#pragma once

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#define HEADRACE_HAS_MXCSR
#endif

namespace headrace {

/// While it lasts, this thread takes subnormal numbers for zeros. Some processors take a hundred times as
/// long over them.
class WithoutSubnormals {
 public:
#ifdef HEADRACE_HAS_MXCSR
  WithoutSubnormals() : before_(__builtin_ia32_stmxcsr()) { __builtin_ia32_ldmxcsr(before_ | 0x8040); }
  ~WithoutSubnormals() { __builtin_ia32_ldmxcsr(before_); }
#else
  WithoutSubnormals() = default;
#endif
  WithoutSubnormals(const WithoutSubnormals&) = delete;
  WithoutSubnormals& operator=(const WithoutSubnormals&) = delete;

 private:
  [[maybe_unused]] unsigned before_ = 0;
};

}  // namespace headrace
