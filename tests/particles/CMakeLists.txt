headrace_add_tests(particles
  SOURCES
    amber_test.cpp
    files_test.cpp
    format1_test.cpp
    md_test.cpp
    reference.cpp
    short_range_test.cpp
  DISPATCH_SOURCES
    nbody_test.cpp)

headrace_add_fuzzer(particles-files SOURCES files_fuzzer.cpp LIBRARIES headrace::particles fmt::fmt CORPUS seeds)
