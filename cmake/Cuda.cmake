# Enables CUDA if it is wanted and there, and sets HEADRACE_WITH_CUDA and HEADRACE_CUDA_RUNTIME.

include(${CMAKE_CURRENT_LIST_DIR}/Nvcc.cmake)

# Sets `result` to machine code for the common GPUs from Turing to Blackwell, and PTX for those that come after.
function(headrace_release_architectures result)
  headrace_known_architectures(architectures 75 80 86 89 90 100 120)
  list(POP_BACK architectures newest)
  list(TRANSFORM architectures APPEND -real)
  set(${result} ${architectures} ${newest} PARENT_SCOPE)
endfunction()

set(HEADRACE_WITH_CUDA OFF)
if(NOT HEADRACE_CUDA)
  return()
endif()
headrace_find_nvcc(obstacle)
if(obstacle)
  headrace_report_no_cuda(headrace "${obstacle}")
  return()
endif()

if(HEADRACE_ALL_ARCHITECTURES)
  headrace_release_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
headrace_enable_cuda()
set(HEADRACE_WITH_CUDA ON)
message(STATUS "headrace: CUDA ${HEADRACE_NVCC_VERSION}, for the architectures ${CMAKE_CUDA_ARCHITECTURES}")

# The static runtime lets a program start on a machine without the toolkit. The core links it by its path, because a
# project that uses headrace need not know CUDA.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
find_library(HEADRACE_CUDA_RUNTIME cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)

# Not a requirement of the libraries: it makes kernel::dispatch name GPU overloads, which another project may lack.
add_compile_definitions(HEADRACE_WITH_CUDA)

# What the headers in include/headrace/kernel need.
# A host function called from a kernel is only a warning to nvcc, and the kernel then compiles to nothing.
set(HEADRACE_KERNEL_FLAGS --extended-lambda --expt-relaxed-constexpr --diag-error=20011,20014)

set(cuda_flags ${HEADRACE_KERNEL_FLAGS} -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers -DFMT_USE_CONSTEXPR=1)
if(HEADRACE_WARNINGS_AS_ERRORS)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(HEADRACE_ALL_ARCHITECTURES)
  list(APPEND cuda_flags -Xfatbin=-compress-all)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
