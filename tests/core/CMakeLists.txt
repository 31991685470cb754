headrace_add_tests(core
  SOURCES
    context_test.cpp
    devices_test.cpp
    executor_test.cpp
    fork_test.cpp
    ledger_test.cpp
    limits_test.cpp
    memory_pool_test.cpp
    primitives/compact_test.cpp
    primitives/reduce_test.cpp
    primitives/scan_test.cpp
    primitives/top_k_test.cpp
    ranks_test.cpp
    scheduler_test.cpp
    sort/reference.cpp
    sort/sort_test.cpp
    transfer_test.cpp
    values_test.cpp
  PORTABLE_SOURCES
    kernel/container_kernels.cpp
    kernel/quicksort_kernels.cpp
    portable_kernels.cpp
  DISPATCH_SOURCES
    kernel/containers_test.cpp
    kernel/quicksort_test.cpp
    portable_test.cpp
    sort/tuning_test.cpp
  CUDA_SOURCES
    intrinsics_test.cu
    launch_test.cu
    primitives/huge_test.cu
    sort/huge_test.cu
  LIBRARIES hwy::hwy)

if(HEADRACE_BUILD_TESTS)
  target_sources(test-core-emulated PRIVATE emulator_test.cpp)
endif()

headrace_add_fuzzer(core-message SOURCES message_fuzzer.cpp LIBRARIES headrace::core)
