target_sources(headrace-bench PRIVATE benchmarks.cpp)

find_package(TBB REQUIRED)
target_sources(headrace-bench PRIVATE kernel_tier.cpp sort.cpp)
target_link_libraries(headrace-bench PRIVATE TBB::tbb)
if(HEADRACE_WITH_CUDA)
  target_sources(headrace-bench PRIVATE gpu_containers.cu gpu_quicksort.cu gpu_sort.cu)
endif()

target_sources(headrace-bench PRIVATE stream_arrays.cpp stream_peers_std.cpp streams.cpp)
if(HEADRACE_WITH_CUDA)
  headrace_wrap_sources(portable cu stream_arrays.cpp)
  target_sources(headrace-bench PRIVATE stream_peers_cub.cu ${portable})
endif()
