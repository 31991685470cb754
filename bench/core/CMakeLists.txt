target_sources(headrace-bench PRIVATE benchmarks.cpp)
