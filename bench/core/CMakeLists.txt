target_sources(headrace-bench PRIVATE benchmarks.cpp)

find_package(TBB REQUIRED)
target_sources(headrace-bench PRIVATE kernel_tier.cpp sort.cpp)
target_link_libraries(headrace-bench PRIVATE TBB::tbb)
if(HEADRACE_WITH_CUDA)
  target_sources(headrace-bench PRIVATE gpu_containers.cu gpu_quicksort.cu gpu_sort.cu)
endif()
