add_library(flow_benchmarks OBJECT accuracy.cpp speed.cpp ${PROJECT_SOURCE_DIR}/tests/flow/known.cpp)
target_include_directories(flow_benchmarks PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(flow_benchmarks PUBLIC headrace::flow PRIVATE headrace_bench_harness)
target_link_libraries(headrace-bench PRIVATE flow_benchmarks)
