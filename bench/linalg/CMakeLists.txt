find_package(Eigen3 REQUIRED CONFIG)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
find_path(CHOLMOD_HEADERS cholmod.h PATH_SUFFIXES suitesparse REQUIRED)

add_executable(cholmod-peer cholmod_peer.cpp)
target_include_directories(cholmod-peer PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cholmod-peer SYSTEM PRIVATE ${CHOLMOD_HEADERS})
target_link_libraries(cholmod-peer PRIVATE ${CHOLMOD_LIBRARY})
add_dependencies(headrace-bench cholmod-peer)

add_library(linalg_benchmarks OBJECT cpu_sparse.cpp eigen_peer.cpp factor.cpp reading.cpp workloads.cpp
                                     ${PROJECT_SOURCE_DIR}/tests/linalg/matrices.cpp)
target_include_directories(linalg_benchmarks PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(linalg_benchmarks PUBLIC headrace::linalg PRIVATE headrace_bench_harness Eigen3::Eigen)
target_link_libraries(headrace-bench PRIVATE linalg_benchmarks)

# Eigen chooses its instructions when it is compiled.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(eigen_peer.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
endif()

if(HEADRACE_WITH_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(TARGET CUDA::cusparse AND TARGET CUDA::cusolver AND TARGET CUDA::cublas)
  target_sources(linalg_benchmarks PRIVATE cusparse_peer.cpp gpu_dense.cpp gpu_pagerank.cu gpu_sparse.cpp)
  target_link_libraries(linalg_benchmarks PRIVATE CUDA::cublas CUDA::cusolver CUDA::cusparse)
  target_compile_definitions(linalg_benchmarks PRIVATE HEADRACE_WITH_CUSPARSE)
endif()
