headrace_add_tests(phylo
  SOURCES
    likelihood_test.cpp
    matrix_test.cpp
    moves_test.cpp
    mrbayes_test.cpp
    reference.cpp
    run_test.cpp
    script_test.cpp
    summary_test.cpp)

foreach(reader checkpoint samples script)
  headrace_add_fuzzer(phylo-${reader} SOURCES ${reader}_fuzzer.cpp LIBRARIES headrace::phylo fmt::fmt
                      CORPUS seeds/${reader})
endforeach()
