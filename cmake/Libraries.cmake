# headrace_add_library(<name>
#   SOURCES           plain C++
#   CUDA_SOURCES      .cu files: hand-written kernels and the code that launches them
#   PORTABLE_SOURCES  .cpp files of portable kernels, compiled once for the CPU and once for the GPU
#   DISPATCH_SOURCES  .cpp files that call GPU code: they use kernel::dispatch or test HEADRACE_WITH_CUDA
#   PUBLIC, PRIVATE   libraries to link. Each is PACKAGE::TARGET, from a find_package(PACKAGE) that users will repeat
#   DEFINITIONS       private macros)
#
# Makes headrace::<name>. Its sources see include/, and src/ for private headers ("seq/align/tile.hpp").
#
# With the tests it also makes headrace::<name>_emulated, whose GPU is the block emulator. The two share the
# objects of SOURCES and the CPU's half of PORTABLE_SOURCES. HEADRACE_WITH_CUDA is defined where GPU code is linked,
# which in a build without CUDA holds for the emulated library alone: hence the list DISPATCH_SOURCES.
function(headrace_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ""
                        "SOURCES;CUDA_SOURCES;PORTABLE_SOURCES;DISPATCH_SOURCES;PUBLIC;PRIVATE;DEFINITIONS")
  set(target headrace_${name})
  if(NOT arg_SOURCES)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
    headrace_install_library(${name} ${arg_PUBLIC})
    add_library(headrace::${name} ALIAS ${target})
    add_library(headrace::${name}_emulated ALIAS ${target})
    return()
  endif()

  add_library(${target}_host OBJECT ${arg_SOURCES} ${arg_PORTABLE_SOURCES})
  headrace_set_up_library(${target}_host "${arg_PUBLIC}" "${arg_PRIVATE}" "${arg_DEFINITIONS}")

  add_library(${target} STATIC $<TARGET_OBJECTS:${target}_host> ${arg_DISPATCH_SOURCES})
  add_library(headrace::${name} ALIAS ${target})
  headrace_set_up_library(${target} "${arg_PUBLIC}" "${arg_PRIVATE}" "${arg_DEFINITIONS}")
  if(HEADRACE_WITH_CUDA)
    headrace_wrap_sources(portable cu ${arg_PORTABLE_SOURCES})
    target_sources(${target} PRIVATE ${arg_CUDA_SOURCES} ${portable})
  endif()
  if(HEADRACE_WITH_CUDA AND name STREQUAL "core")
    headrace_carry_cuda(${target})
  endif()
  headrace_install_library(${name} ${arg_PUBLIC} ${arg_PRIVATE})

  if(HEADRACE_BUILD_TESTS)
    headrace_wrap_sources(emulated cpp ${arg_CUDA_SOURCES} ${arg_PORTABLE_SOURCES})
    headrace_emulated_names(public ${arg_PUBLIC})
    headrace_emulated_names(private ${arg_PRIVATE})
    add_library(${target}_emulated STATIC EXCLUDE_FROM_ALL
                $<TARGET_OBJECTS:${target}_host> ${arg_DISPATCH_SOURCES} ${emulated})
    add_library(headrace::${name}_emulated ALIAS ${target}_emulated)
    headrace_set_up_library(${target}_emulated "${public}" "${private};headrace_emulator" "${arg_DEFINITIONS}")
    target_compile_definitions(${target}_emulated PUBLIC HEADRACE_WITH_CUDA)
    if(emulated)
      set_property(GLOBAL APPEND PROPERTY HEADRACE_LIBRARIES_WITH_KERNELS ${name})
    endif()
  endif()
endfunction()

function(headrace_set_up_library target public private definitions)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${public} PRIVATE ${private})
  target_compile_definitions(${target} PRIVATE ${definitions})
  target_compile_features(${target} INTERFACE cxx_std_20)
endfunction()

# Gives a library's users the CUDA runtime, and the flags for kernels of their own.
function(headrace_carry_cuda target)
  string(REGEX MATCH "^[0-9]+" major ${HEADRACE_NVCC_VERSION})
  set_target_properties(${target} PROPERTIES HEADRACE_CUDA_MAJOR ${major} EXPORT_PROPERTIES HEADRACE_CUDA_MAJOR)
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${HEADRACE_KERNEL_FLAGS}>")
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${HEADRACE_CUDA_RUNTIME}>
                                          $<INSTALL_INTERFACE:headrace::cuda_runtime> Threads::Threads rt ${CMAKE_DL_LIBS})
endfunction()

# CMake gives a file one language, so a second compilation goes through a generated file that includes it.
# `extension` is cu for nvcc, or cpp for the emulator. Sets `result` to the generated files.
function(headrace_wrap_sources result extension)
  set(prelude "")
  if(extension STREQUAL "cpp")
    # nvcc includes this header unasked.
    set(prelude "#include <cuda_runtime.h>\n")
  endif()
  set(wrappers "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    set(wrapper ${PROJECT_BINARY_DIR}/wrapped/${name}.${extension})
    cmake_path(GET wrapper PARENT_PATH folder)
    file(RELATIVE_PATH included ${folder} ${source})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "${prelude}#include \"${included}\"\n" @ONLY)
    if(extension STREQUAL "cpp")
      # `#pragma unroll` is nvcc's, and kernels read memory through vector types as nvcc allows.
      set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS
        "-Wno-unknown-pragmas;-fno-strict-aliasing;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
    endif()
    list(APPEND wrappers ${wrapper})
  endforeach()
  set(${result} ${wrappers} PARENT_SCOPE)
endfunction()

# Sets `result` to a list of libraries, with ours replaced by their emulated twins.
function(headrace_emulated_names result)
  list(TRANSFORM ARGN APPEND _emulated REGEX "^headrace::" OUTPUT_VARIABLE names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()
