headrace_add_tests(flow
  SOURCES
    case_test.cpp
    known.cpp
    shallow_test.cpp
  PORTABLE_SOURCES
    rules.cpp
  DISPATCH_SOURCES
    stencil_test.cpp)

headrace_add_fuzzer(flow-files SOURCES files_fuzzer.cpp LIBRARIES headrace::flow CORPUS seeds)
