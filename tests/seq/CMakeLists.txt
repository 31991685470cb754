headrace_add_tests(seq
  SOURCES
    align/align_test.cpp
    align/property_test.cpp
    align/published_test.cpp
    align/random_cases.cpp
    align/reference.cpp
)
