headrace_add_tests(seq
  SOURCES
    align/align_test.cpp
    align/property_test.cpp
    align/published_test.cpp
    align/random_cases.cpp
    align/ranks_test.cpp
    align/reference.cpp
    align_records_test.cpp
    alphabet_test.cpp
    batch_test.cpp
    exact_engine_test.cpp
    grep_test.cpp
    find_test.cpp
    match/approximate_reference.cpp
    match/approximate_test.cpp
    pairs_test.cpp
    patterns_test.cpp
    reader_test.cpp
    scoring_test.cpp
    search/chunk_worker_test.cpp
    search/hit_table_test.cpp
    search/ranks_test.cpp
    search/scorer_test.cpp
    search/search_test.cpp
    search/statistics_test.cpp
    writer_test.cpp
)

foreach(parser IN ITEMS exact hit_table matrix patterns reader region)
  headrace_add_fuzzer(seq-${parser} SOURCES ${parser}_fuzzer.cpp LIBRARIES headrace::seq CORPUS seeds/${parser})
endforeach()
