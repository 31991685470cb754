# Finds the CUDA toolkit and sets HEADRACE_WITH_CUDA.
# -DCMAKE_CUDA_ARCHITECTURES="75;90" chooses the GPUs to compile for. Each also gets PTX, which newer GPUs can run.

# Sets `result` to the release of an nvcc, such as 13.0.
function(headrace_nvcc_version nvcc result)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" found "${banner}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Sets `result` to the architecture of this machine's first GPU if nvcc knows it, else to Hopper's.
function(headrace_default_architecture nvcc result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET TIMEOUT 20)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
  set(${result} 90 PARENT_SCOPE)
  if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(local ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(known MATCHES "compute_${local}\n")
      set(${result} ${local} PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(HEADRACE_WITH_CUDA OFF)
if(NOT HEADRACE_CUDA)
  return()
endif()

if(CMAKE_CUDA_COMPILER)
  set(HEADRACE_NVCC ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  set(HEADRACE_NVCC $ENV{CUDACXX})
else()
  find_program(HEADRACE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda
               PATH_SUFFIXES bin)
endif()

set(obstacle "")
if(NOT HEADRACE_NVCC)
  set(obstacle "no CUDA toolkit was found (set CUDACXX to the path of nvcc)")
else()
  headrace_nvcc_version(${HEADRACE_NVCC} nvcc_version)
  if(NOT nvcc_version VERSION_GREATER_EQUAL 12.0)
    set(obstacle "${HEADRACE_NVCC} is not from CUDA 12.0 or newer")
  elseif(NOT CMAKE_CUDA_COMPILER AND NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    # Each toolkit refuses compilers newer than itself, and enable_language could only stop at that.
    execute_process(COMMAND ${HEADRACE_NVCC} -std=c++20 -x cu -E /dev/null RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(failed)
      set(obstacle "nvcc does not work here (if it wants an older g++, name one in CUDAHOSTCXX):\n${complaint}")
    endif()
  endif()
endif()
if(obstacle AND HEADRACE_CUDA STREQUAL "AUTO")
  message(NOTICE "headrace: building for the CPU alone: ${obstacle}")
  return()
elseif(obstacle)
  message(FATAL_ERROR "HEADRACE_CUDA is on, but ${obstacle}")
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  headrace_default_architecture(${HEADRACE_NVCC} architecture)
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "The GPU architectures to compile for")
endif()
set(CMAKE_CUDA_COMPILER ${HEADRACE_NVCC} CACHE FILEPATH "The CUDA compiler")
# So that the program starts on a machine without the toolkit.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
set(HEADRACE_WITH_CUDA ON)

# CUDA targets inherit the C++ standard, and CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# A host function called from a kernel is only a warning to nvcc, and the kernel then compiles to nothing.
set(cuda_flags --extended-lambda --expt-relaxed-constexpr --diag-error=20011,20014
               -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers -DFMT_USE_CONSTEXPR=1)
if(HEADRACE_WARNINGS_AS_ERRORS)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
