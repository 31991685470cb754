headrace_add_tests(io
  SOURCES
)
