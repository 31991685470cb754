# What the user can choose, and the lists that follow from it:
#   HEADRACE_ENABLED_MODULES  the modules in this build
#   HEADRACE_LIBRARIES        core, io and those modules

set(HEADRACE_MODULES "" CACHE STRING "Modules to build, of: ${HEADRACE_ALL_MODULES}. Empty for all, or 'none'")
set(HEADRACE_CUDA AUTO CACHE STRING "Build the GPU code: AUTO (if a toolkit is found), ON or OFF")
set_property(CACHE HEADRACE_CUDA PROPERTY STRINGS AUTO ON OFF)
option(HEADRACE_ALL_ARCHITECTURES "Compile for the common GPUs from Turing to Blackwell, as a release does" OFF)
set(HEADRACE_FALLBACK_ARCHITECTURES "" CACHE STRING "Replaces the default architectures of a machine with no GPU")
option(HEADRACE_INSTALL "Build the program, and install it and the libraries" ${PROJECT_IS_TOP_LEVEL})
set(HEADRACE_SANITIZERS "" CACHE STRING "Sanitizers, as -fsanitize takes them: address,undefined")
option(HEADRACE_BUILD_PYTHON "Build the Python package, for Python_EXECUTABLE and the nanobind that it can import" OFF)
option(HEADRACE_BUILD_TESTS "Build the tests and the C++ examples" OFF)
option(HEADRACE_BUILD_BENCHMARKS "Build headrace-bench" OFF)
option(HEADRACE_BUILD_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(HEADRACE_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(HEADRACE_USE_CCACHE "Compile through ccache if it is installed" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

string(REPLACE "," ";" requested_modules "${HEADRACE_MODULES}")
foreach(module IN LISTS requested_modules)
  if(NOT module IN_LIST HEADRACE_ALL_MODULES AND NOT module STREQUAL "none")
    message(FATAL_ERROR "HEADRACE_MODULES names '${module}'. The modules are: ${HEADRACE_ALL_MODULES}")
  endif()
endforeach()

set(HEADRACE_ENABLED_MODULES "")
foreach(module IN LISTS HEADRACE_ALL_MODULES)
  if(NOT requested_modules OR module IN_LIST requested_modules)
    list(APPEND HEADRACE_ENABLED_MODULES ${module})
  endif()
endforeach()
set(HEADRACE_LIBRARIES core io ${HEADRACE_ENABLED_MODULES})
