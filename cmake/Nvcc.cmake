# Finding and enabling nvcc, for headrace's own build and for projects that add kernels to it. It is installed.

# Sets `result` to the release of an nvcc, such as 13.0.
function(headrace_nvcc_version nvcc result)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" found "${banner}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Sets `result` to those of the given architectures that nvcc can compile for.
function(headrace_known_architectures result)
  execute_process(COMMAND ${HEADRACE_NVCC} --list-gpu-arch OUTPUT_VARIABLE listing ERROR_QUIET)
  set(known "")
  foreach(architecture IN LISTS ARGN)
    if(listing MATCHES "compute_${architecture}\n")
      list(APPEND known ${architecture})
    endif()
  endforeach()
  set(${result} "${known}" PARENT_SCOPE)
endfunction()

# Sets `result` to the architectures of this machine's GPUs. If there are none, they may be on another machine, as on
# a cluster: then it is Hopper's, with PTX that the driver translates for any other GPU from Turing on.
function(headrace_default_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET TIMEOUT 20)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" local "${capabilities}")
  list(TRANSFORM local REPLACE "\\." "")
  list(REMOVE_DUPLICATES local)
  list(FILTER local INCLUDE REGEX "^(75|[89].|...)$")
  headrace_known_architectures(local ${local})
  if(local)
    set(${result} ${local} PARENT_SCOPE)
  elseif(HEADRACE_FALLBACK_ARCHITECTURES)
    set(${result} ${HEADRACE_FALLBACK_ARCHITECTURES} PARENT_SCOPE)
  else()
    set(${result} 75-virtual 90 PARENT_SCOPE)
  endif()
endfunction()

# Sets HEADRACE_NVCC and HEADRACE_NVCC_VERSION, and `obstacle` to why it cannot be used, if it cannot.
function(headrace_find_nvcc obstacle)
  if(CMAKE_CUDA_COMPILER)
    set(HEADRACE_NVCC ${CMAKE_CUDA_COMPILER})
  elseif(DEFINED ENV{CUDACXX})
    set(HEADRACE_NVCC $ENV{CUDACXX})
  else()
    find_program(HEADRACE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda
                 PATH_SUFFIXES bin)
  endif()
  if(NOT HEADRACE_NVCC)
    set(${obstacle} "no CUDA toolkit was found (set CUDACXX to the path of nvcc)" PARENT_SCOPE)
    return()
  endif()

  headrace_nvcc_version(${HEADRACE_NVCC} version)
  set(problem "")
  if(NOT version)
    set(problem "${HEADRACE_NVCC} is no nvcc that can be run")
  elseif(NOT version VERSION_GREATER_EQUAL 12.0)
    set(problem "${HEADRACE_NVCC} is not from CUDA 12.0 or newer")
  elseif(NOT CMAKE_CUDA_COMPILER AND NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    # Each toolkit refuses compilers newer than itself, and enable_language could only stop at that.
    execute_process(COMMAND ${HEADRACE_NVCC} -std=c++20 -x cu -E /dev/null RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(failed)
      set(problem "nvcc does not work here (if it wants an older g++, name one in CUDAHOSTCXX):\n${complaint}")
    endif()
  endif()
  set(HEADRACE_NVCC ${HEADRACE_NVCC} PARENT_SCOPE)
  set(HEADRACE_NVCC_VERSION ${version} PARENT_SCOPE)
  set(${obstacle} "${problem}" PARENT_SCOPE)
endfunction()

# Says why `what` is built without GPU code, and stops unless HEADRACE_CUDA allows that.
function(headrace_report_no_cuda what obstacle)
  if(HEADRACE_CUDA AND NOT HEADRACE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "HEADRACE_CUDA is on, but ${obstacle}")
  endif()
  message(NOTICE "${what}: building for the CPU alone: ${obstacle}")
endfunction()

# Enables the language with the nvcc that was found. CMake does not allow that within a function.
macro(headrace_enable_cuda)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    headrace_default_architectures(headrace_architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${headrace_architectures}" CACHE STRING "The GPU architectures to compile for")
  endif()
  set(CMAKE_CUDA_COMPILER ${HEADRACE_NVCC} CACHE FILEPATH "The CUDA compiler")
  enable_language(CUDA)
  headrace_teach_cuda_20()
endmacro()

# CUDA targets inherit the C++ standard, and CMake before 3.25.2 does not know that nvcc has C++20.
macro(headrace_teach_cuda_20)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endmacro()
