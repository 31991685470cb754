# For projects that write kernels of their own. It is installed, and comes with find_package(headrace).

# headrace_add_kernels(<target>
#   PORTABLE_SOURCES  .cpp files of portable kernels, compiled once for the CPU and once for the GPU
#   CUDA_SOURCES      .cu files, compiled for the GPU only)
#
# Adds the files to a target that links a library of headrace. The GPU's half is built if headrace has GPU code and
# there is an nvcc of the same major version, and then all the target's sources see the macro HEADRACE_WITH_CUDA.
# HEADRACE_CUDA=ON makes its absence an error, and OFF leaves it out.
macro(headrace_add_kernels target)
  headrace_can_add_gpu_kernels(${target} headrace_for_gpu)
  if(headrace_for_gpu AND NOT CMAKE_CUDA_COMPILER_LOADED)
    if(CMAKE_CURRENT_FUNCTION)
      message(FATAL_ERROR "headrace_add_kernels must enable CUDA, which CMake does not allow within a function. "
                          "Call it outside ${CMAKE_CURRENT_FUNCTION}, or call enable_language(CUDA) first.")
    endif()
    headrace_enable_cuda()
  endif()
  headrace_teach_cuda_20()
  headrace_add_kernel_sources(${target} ${headrace_for_gpu} ${ARGN})
endmacro()

function(headrace_can_add_gpu_kernels target result)
  set(${result} OFF PARENT_SCOPE)
  if(DEFINED HEADRACE_CUDA AND NOT HEADRACE_CUDA)
    return()
  endif()
  get_target_property(major headrace::core HEADRACE_CUDA_MAJOR)
  if(NOT major)
    set(obstacle "this headrace was built without CUDA")
  else()
    headrace_find_nvcc(obstacle)
    if(NOT obstacle AND NOT HEADRACE_NVCC_VERSION MATCHES "^${major}\\.")
      set(obstacle "this headrace was built with CUDA ${major}, and ${HEADRACE_NVCC} is from ${HEADRACE_NVCC_VERSION}")
    endif()
  endif()
  if(obstacle)
    headrace_report_no_cuda(${target} "${obstacle}")
    return()
  endif()
  set(HEADRACE_NVCC ${HEADRACE_NVCC} PARENT_SCOPE)
  set(${result} ON PARENT_SCOPE)
endfunction()

function(headrace_add_kernel_sources target for_gpu)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PORTABLE_SOURCES;CUDA_SOURCES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "headrace_add_kernels: put PORTABLE_SOURCES or CUDA_SOURCES before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  target_sources(${target} PRIVATE ${arg_PORTABLE_SOURCES})
  if(NOT for_gpu)
    return()
  endif()

  # CMake gives a file one language, so the second compilation goes through a generated file that includes it.
  foreach(source IN LISTS arg_PORTABLE_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    string(MD5 digest "${source}")
    string(SUBSTRING ${digest} 0 8 digest)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/headrace-kernels/${stem}-${digest}.cu)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"@source@\"\n" @ONLY)
    target_sources(${target} PRIVATE ${wrapper})
  endforeach()
  target_sources(${target} PRIVATE ${arg_CUDA_SOURCES})
  target_compile_definitions(${target} PRIVATE HEADRACE_WITH_CUDA)

  # A target that is older than the language has not taken this default.
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(NOT architectures)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
endfunction()
