cmake_minimum_required(VERSION 3.22)

include(cmake/Packages.cmake)
headrace_require_compiler()

# The one place of the version: the program, the CMake package, the wheel and the .deb take it from here.
project(headrace VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "GPU-accelerated scientific computing")

# Every module, each after those that it uses.
set(HEADRACE_ALL_MODULES seq geometry terrain phylo linalg flow particles mining)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake/find)
include(cmake/Options.cmake)
headrace_require_packages()

include(cmake/Compilers.cmake)
include(cmake/Cuda.cmake)
include(cmake/Kernels.cmake)
include(cmake/Libraries.cmake)
include(cmake/Install.cmake)

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

foreach(library IN LISTS HEADRACE_LIBRARIES)
  add_subdirectory(src/${library})
endforeach()

if(HEADRACE_INSTALL)
  add_subdirectory(cli)
  headrace_install()
else()
  add_subdirectory(cli EXCLUDE_FROM_ALL)
endif()

if(HEADRACE_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(HEADRACE_BUILD_TESTS OR HEADRACE_BUILD_FUZZERS)
  enable_testing()
  include(cmake/Tests.cmake)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(HEADRACE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(SKBUILD)
  add_subdirectory(python/launcher)
elseif(PROJECT_IS_TOP_LEVEL AND HEADRACE_INSTALL)
  include(cmake/Debian.cmake)
endif()
