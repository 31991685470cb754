headrace_add_tests(terrain
  SOURCES
    drainage_test.cpp
    grid_test.cpp
    reference.cpp)

headrace_add_fuzzer(terrain-algorithm SOURCES algorithm_fuzzer.cpp LIBRARIES headrace::terrain CORPUS seeds)
