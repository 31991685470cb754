add_library(mining_benchmarks OBJECT inputs.cpp speed.cpp)
target_link_libraries(mining_benchmarks PUBLIC headrace::mining PRIVATE headrace_bench_harness)
target_link_libraries(headrace-bench PRIVATE mining_benchmarks)
