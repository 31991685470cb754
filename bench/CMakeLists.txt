# The target `headrace-bench`, which lands in bin/. A library's benchmarks are in the folder of its name.

# Its tests may have added it already.
if(NOT TARGET headrace_bench_harness)
  add_subdirectory(harness)
endif()

add_executable(headrace-bench main.cpp)
# Benchmarks may time a library's inner parts, so they see its private headers.
target_include_directories(headrace-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(headrace-bench PRIVATE headrace_bench_harness)
add_dependencies(headrace-bench headrace)
headrace_add_parts(headrace-bench harness/benchmark.hpp headrace::bench Benchmark benchmarks)
