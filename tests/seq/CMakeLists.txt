headrace_add_tests(seq
  SOURCES
)
