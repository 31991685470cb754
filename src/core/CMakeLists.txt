find_package(TBB REQUIRED)

headrace_add_library(core
  SOURCES
    bytes.cpp
    context.cpp
    cpu/describe.cpp
    cpu/executor.cpp
    cpu/limits.cpp
    cpu/rates.cpp
    cpu/vector_loops.cpp
    device.cpp
    features.cpp
    gpu/diagnosis.cpp
    memory_pool.cpp
    monitor.cpp
    peak_rate.cpp
    primitives/checks.cpp
    primitives/sort/cpu_keys.cpp
    primitives/sort/cpu_sort.cpp
    primitives/sort/cpu_vectors.cpp
    primitives/sort/offsets.cpp
    ranks/communicator.cpp
    ranks/farewell.cpp
    ranks/launch.cpp
    ranks/mpi.cpp
    ranks/wire.cpp
    scheduler/between_ranks.cpp
    scheduler/ledger.cpp
    scheduler/run.cpp
    version.cpp
  PORTABLE_SOURCES
    primitives/sort/gather.cpp
  DISPATCH_SOURCES
    gpu/absent.cpp
    primitives/sort/sort.cpp
  CUDA_SOURCES
    gpu/discovery.cu
    gpu/executor.cu
    gpu/rates.cu
    primitives/sort/gpu_cub.cu
    primitives/sort/gpu_merge.cu
    primitives/sort/gpu_quick.cu
    primitives/sort/gpu_radix.cu
    primitives/sort/gpu_sort.cu
  PRIVATE fmt::fmt hwy::hwy hwy::hwy_contrib TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS HEADRACE_VERSION="${PROJECT_VERSION}")
include(features.cmake)

add_subdirectory(ranks/plugin)
