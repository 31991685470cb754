headrace_add_tests(cli
  SOURCES
)
