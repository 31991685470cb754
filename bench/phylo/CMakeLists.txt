target_sources(headrace-bench PRIVATE accuracy.cpp benchmarks.cpp posterior.cpp speed.cpp workload.cpp)
target_link_libraries(headrace-bench PRIVATE headrace::phylo)
