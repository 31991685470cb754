find_library(PARASAIL_LIBRARY parasail REQUIRED)
find_library(WFA2_LIBRARY wfa2cpp REQUIRED)
find_path(WFA2_INCLUDE_DIR bindings/cpp/WFAligner.hpp PATH_SUFFIXES wfa2lib REQUIRED)

target_sources(headrace-bench PRIVATE
  align.cpp
  benchmarks.cpp
  exact.cpp
  exact_workloads.cpp
  hyperscan.cpp
  pairs.cpp
  peers.cpp
  ranks.cpp
  reader.cpp
  search.cpp
)
if(HEADRACE_WITH_CUDA)
  target_sources(headrace-bench PRIVATE tiled_wavefront.cu)
endif()
target_include_directories(headrace-bench SYSTEM PRIVATE ${WFA2_INCLUDE_DIR})
target_link_libraries(headrace-bench PRIVATE headrace::seq ${PARASAIL_LIBRARY} ${WFA2_LIBRARY})

# Hyperscan is for x86 alone.
find_library(HYPERSCAN_LIBRARY hs)
if(HYPERSCAN_LIBRARY)
  target_compile_definitions(headrace-bench PRIVATE HEADRACE_WITH_HYPERSCAN)
  target_link_libraries(headrace-bench PRIVATE ${HYPERSCAN_LIBRARY})
endif()

find_library(EDLIB_LIBRARY edlib REQUIRED)
target_sources(headrace-bench PRIVATE approximate.cpp approximate_workload.cpp)
target_link_libraries(headrace-bench PRIVATE ${EDLIB_LIBRARY})
