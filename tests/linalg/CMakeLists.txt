headrace_add_tests(linalg
  SOURCES
    files_test.cpp
    graph_files_test.cpp)

headrace_add_fuzzer(linalg-files SOURCES files_fuzzer.cpp LIBRARIES headrace::linalg CORPUS seeds)
