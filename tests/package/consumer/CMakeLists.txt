# A harder user than the examples: a shared library, and kernels in a folder below the one that links them.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(HEADRACE_CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(headrace SOURCE_DIR ${HEADRACE_CHECKOUT})
  FetchContent_MakeAvailable(headrace)
else()
  find_package(headrace REQUIRED)
  # As when two parts of a project both ask.
  find_package(headrace REQUIRED COMPONENTS seq OPTIONAL_COMPONENTS unknown)
endif()

add_library(scores SHARED scores.cpp)
target_link_libraries(scores PRIVATE headrace::seq)
target_link_options(scores PRIVATE LINKER:--no-undefined)

add_subdirectory(kernels)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE scores kernels)
