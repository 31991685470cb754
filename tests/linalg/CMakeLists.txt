headrace_add_tests(linalg
  SOURCES
    chol_test.cpp
    eig_test.cpp
    files_test.cpp
    graph_files_test.cpp
    krylov_test.cpp
    ldlt_test.cpp
    matrices.cpp
    pagerank_test.cpp
    spmv_test.cpp)

headrace_add_fuzzer(linalg-files SOURCES files_fuzzer.cpp LIBRARIES headrace::linalg CORPUS seeds)
