cmake_minimum_required(VERSION 3.22)
project(headrace VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "GPU-accelerated scientific computing")

# Every module, each after those that it uses.
set(HEADRACE_ALL_MODULES seq)

include(cmake/Options.cmake)
include(cmake/Compilers.cmake)
include(cmake/Cuda.cmake)
include(cmake/Libraries.cmake)

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

foreach(library IN LISTS HEADRACE_LIBRARIES)
  add_subdirectory(src/${library})
endforeach()
add_subdirectory(cli)

if(HEADRACE_BUILD_PYTHON AND EXISTS ${PROJECT_SOURCE_DIR}/python/CMakeLists.txt)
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
