headrace_add_tests(mining SOURCES corr_test.cpp files_test.cpp itemsets_test.cpp reference.cpp rows_test.cpp)

headrace_add_fuzzer(mining-files SOURCES files_fuzzer.cpp LIBRARIES headrace::mining fmt::fmt CORPUS seeds)
