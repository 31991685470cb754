add_library(particles_benchmarks OBJECT accuracy.cpp speed.cpp systems.cpp)
target_link_libraries(particles_benchmarks PUBLIC headrace::particles PRIVATE headrace_bench_harness)
target_link_libraries(headrace-bench PRIVATE particles_benchmarks)
