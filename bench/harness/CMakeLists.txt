add_library(headrace_bench_harness STATIC EXCLUDE_FROM_ALL outcome.cpp program.cpp trial.cpp)
target_include_directories(headrace_bench_harness PUBLIC ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(headrace_bench_harness PUBLIC headrace_frame)
